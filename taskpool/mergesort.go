package taskpool

import "sort"

// serialMerge is the most elements that one thread merges in one go.
const serialMerge = 4096

// mergeSort sorts short runs serially, and merges them stably.
func (o *sorter[E]) mergeSort(w *Worker, s, buffer []E) {
	var sortRun func(w *Worker, r span) []E
	sortRun = func(w *Worker, r span) []E {
		run := s[r.lo:r.hi]
		if len(run) <= o.leaf {
			o.serial(run)
			w.spend(len(run))
		} else {
			front, _ := Fork(w, sortRun, span{r.lo, r.middle()}, span{r.middle(), r.hi})
			merger[E]{o.compare}.mergeBack(w, run, buffer[r.lo:r.hi], len(front))
		}
		return run
	}
	sortRun(w, span{0, len(s)})
}

type span struct{ lo, hi int }

func (r span) middle() int { return r.lo + (r.hi-r.lo)/2 }

func copyAll[E any](w *Worker, to, from []E) {
	if len(from) <= cheapBlock {
		copy(to, from)
	} else {
		For(w, len(from), func(_ *Worker, lo, hi int) { copy(to[lo:hi], from[lo:hi]) })
	}
}

type merger[E any] struct{ compare func(a, b E) int }

// mergeBack merges the sorted parts of s that meet at mid. Copying back costs little
// beside comparing, and means that s is whole whenever compare runs, and so if it panics.
func (m merger[E]) mergeBack(w *Worker, s, buffer []E, mid int) {
	if m.compare(s[mid], s[mid-1]) >= 0 {
		return
	}
	m.merge(w, buffer, s[:mid], s[mid:])
	copyAll(w, s, buffer)
}

// merge fills out with the sorted runs a and b, with a's first among equals.
func (m merger[E]) merge(w *Worker, out, a, b []E) {
	switch {
	case len(a) == 0 || len(b) == 0 || m.compare(b[0], a[len(a)-1]) >= 0:
		copyAll(w, out, a)
		copyAll(w, out[len(a):], b)
	case len(out) <= serialMerge:
		m.mergeSerially(out, a, b)
		w.spend(len(out))
	default:
		// The first half of out takes i elements of a, and the rest from b.
		half := len(out) / 2
		least := max(half-len(b), 0)
		i := least + sort.Search(min(half, len(a))-least, func(k int) bool {
			return m.compare(b[half-least-k-1], a[least+k]) < 0
		})
		Join(w,
			func(w *Worker) { m.merge(w, out[:half], a[:i], b[:half-i]) },
			func(w *Worker) { m.merge(w, out[half:], a[i:], b[half-i:]) })
	}
}

func (m merger[E]) mergeSerially(out, a, b []E) {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if m.compare(b[j], a[i]) < 0 {
			out[i+j] = b[j]
			j++
		} else {
			out[i+j] = a[i]
			i++
		}
	}
	copy(out[i+j:], a[i:])
	copy(out[len(a)+j:], b[j:])
}
