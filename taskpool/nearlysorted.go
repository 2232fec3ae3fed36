package taskpool

import (
	"slices"
	"sort"
	"sync/atomic"
)

// A slice is nearly sorted if taking out a few strays leaves it in order. That covers
// appended, changed and swapped elements. The strays are moved to the end, sorted there,
// and inserted, so the rest is compared once.
const (
	strayPart = 8             // at most one element in this many is a stray
	runPart   = 2 * strayPart // and one in this many ends a run, which makes two strays
	probePart = 128           // a slice's order is sampled at one place in this many
	maxProbes = 64
)

// sortNearlySorted sorts s if it nearly ascends or descends, and reports whether it did.
func (o *sorter[E]) sortNearlySorted(w *Worker, s []E) bool {
	descending, ok := o.direction(s)
	if !ok || descending && o.stable && !o.descendsStrictly(w, s) {
		return false
	}
	if descending {
		blocks{len(s) / 2, serialMerge}.each(w, func(_ *Worker, _, lo, hi int) { reverse(s, lo, hi) })
		if o.stable {
			return true
		}
	}
	sorted, ok := o.setStraysAside(w, s)
	if ok && sorted < len(s) {
		o.sort(w, s[sorted:])
		o.insertTail(w, s, sorted)
	}
	return ok
}

// direction guesses whether s is nearly sorted, and which way. Each probe compares an
// element with its neighbour, and with the last probe's. Evenly spaced ones could miss a pattern.
func (o *sorter[E]) direction(s []E) (descending, ok bool) {
	probes := min(len(s)/probePart, maxProbes)
	most := probes/runPart + 1
	var near, far steps
	stride, last := (len(s)-1)/probes, 0
	for probe := range probes {
		i := probe*stride + 1 + scattered(probe, stride)
		near.count(o.compare(s[i], s[i-1]))
		if far.count(o.compare(s[i], s[last])); min(near.up, near.down) > most {
			return false, false
		}
		last = i
	}
	if far.down > 2*far.up {
		return true, max(near.up, far.up) <= most
	}
	return false, max(near.down, far.down) <= most
}

type steps struct{ up, down int }

func (s *steps) count(order int) { s.up, s.down = s.up+oneIf(order > 0), s.down+oneIf(order < 0) }

func (o *sorter[E]) descendsStrictly(w *Worker, s []E) bool {
	return Find(w, len(s)-1, func(_ *Worker, lo, hi int) int {
		for i := lo; i < hi; i++ {
			if o.compare(s[i+1], s[i]) >= 0 {
				return i - lo
			}
		}
		return -1
	}) < 0
}

// reverse swaps the elements from lo up to hi with their mirror images.
func reverse[E any](s []E, lo, hi int) {
	for i, j := lo, len(s)-1-lo; i < hi; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

// setStraysAside moves the strays of s to its end, and returns how many elements are left
// in order before them. If there are too many strays, it moves nothing.
func (o *sorter[E]) setStraysAside(w *Worker, s []E) (sorted int, ok bool) {
	ends := o.runEnds(w, s)
	if ends == nil {
		return 0, false
	}
	if o.stable { // a stray that passed its equals could not find its place among them
		return ends[0], len(s)-ends[0] <= len(s)/strayPart
	}
	kept, sorted := o.dropStrays(s, ends)
	if kept == nil {
		return 0, false
	}
	strays, passed := make([]E, 0, len(s)-sorted), 0
	for _, run := range kept {
		strays = append(strays, s[passed:run.lo]...)
		shift(w, s, run, -len(strays))
		passed = run.hi
	}
	copy(s[sorted:], strays)
	return sorted, true
}

// runEnds returns where each ascending run of s ends, or nil if there are too many.
func (o *sorter[E]) runEnds(w *Worker, s []E) []int {
	b, most := blocks{len(s) - 1, serialMerge}, int64(len(s)/runPart)
	ends := make([][]int, b.count(), b.count()+1)
	var found atomic.Int64
	b.each(w, func(_ *Worker, block, lo, hi int) {
		if found.Load() > most {
			return
		}
		var own []int
		for lo += o.ascent(s[lo : hi+1]); lo <= hi; lo += o.ascent(s[lo : hi+1]) {
			own = append(own, lo)
		}
		if own != nil {
			ends[block] = own
			found.Add(int64(len(own)))
		}
	})
	if found.Load() > most {
		return nil
	}
	return slices.Concat(append(ends, []int{len(s)})...)
}

// dropStrays returns parts of the runs that are in order together, and their total length,
// or nil if too many elements would be left out. Wherever two neighbours are out of order
// it drops both, since one of them must go. So it drops at most twice the fewest possible.
func (o *sorter[E]) dropStrays(s []E, ends []int) (kept []span, n int) {
	kept, n = make([]span, 0, len(ends)), len(s)
	next := 0
	for _, end := range ends {
		for ; next < end && len(kept) > 0; next++ {
			last := &kept[len(kept)-1]
			if o.compare(s[next], s[last.hi-1]) >= 0 {
				break
			}
			if n -= 2; len(s)-n > len(s)/strayPart {
				return nil, 0
			}
			if last.hi--; last.hi == last.lo {
				kept = kept[:len(kept)-1]
			}
		}
		if next < end {
			kept = append(kept, span{next, end})
		}
		next = end
	}
	return kept, n
}

// insertTail merges the sorted parts of s that meet at mid, of which the second is short.
// It compares before it moves anything, so s is whole if a comparison panics.
func (o *sorter[E]) insertTail(w *Worker, s []E, mid int) {
	tail, places := slices.Clone(s[mid:]), make([]int, len(s)-mid)
	type search struct{ strays, among span }
	var locate func(w *Worker, q search) []int
	locate = func(w *Worker, q search) []int {
		if q.strays.lo < q.strays.hi {
			i, among := q.strays.middle(), s[q.among.lo:q.among.hi]
			at := q.among.lo + sort.Search(len(among), func(k int) bool { return o.compare(tail[i], among[k]) < 0 })
			places[i] = at
			Fork(w, locate,
				search{span{q.strays.lo, i}, span{q.among.lo, at}},
				search{span{i + 1, q.strays.hi}, span{at, q.among.hi}})
		}
		return places[q.strays.lo:q.strays.hi]
	}
	for i, at := range slices.Backward(locate(w, search{span{0, len(tail)}, span{0, mid}})) {
		shift(w, s, span{at, mid}, i+1)
		s[at+i], mid = tail[i], at
	}
}

// shift moves a run of s by some places, in parts so that the thread can yield.
func shift[E any](w *Worker, s []E, run span, by int) {
	for by != 0 && run.lo < run.hi {
		part := run
		if by < 0 {
			part.hi = min(run.lo+serialMerge, run.hi)
			run.lo = part.hi
		} else {
			part.lo = max(run.hi-serialMerge, run.lo)
			run.hi = part.lo
		}
		w.spend(copy(s[part.lo+by:], s[part.lo:part.hi]))
	}
}
