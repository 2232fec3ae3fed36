package taskpool

import (
	"cmp"
	"sort"
)

// Where most elements are equal, an unstable sort need not move those. It compares each element
// with the common value once, and sorts only the others. It moves elements by swapping them, so
// it needs no buffer, and s is whole if a comparison panics.
const (
	voters   = 32 // elements that are sampled
	voteLead = 10 // by which the common value must outnumber the others among them
)

// sortAroundMajority sorts s if most of its elements seem to be equal, and reports whether it did.
func (o *sorter[E]) sortAroundMajority(w *Worker, s []E) bool {
	if o.stable {
		return false
	}
	common, ok := o.majority(s)
	if !ok {
		return false
	}
	others := o.gatherOthers(w, s, common)
	if len(others) > len(s)*3/4 { // the sample misled, and to go on could take quadratic time
		return false
	}
	o.sort(w, others)
	less := sort.Search(len(others), func(i int) bool { return o.compare(others[i], common) > 0 })
	swapWithEnd(w, s[less:], len(others)-less)
	return true
}

// majority holds a Boyer–Moore vote among a sample of s.
func (o *sorter[E]) majority(s []E) (leader E, ok bool) {
	lead := 0
	for i := range voters {
		if v := s[scattered(i, len(s))]; lead == 0 {
			leader, lead = v, 1
		} else {
			lead += 2*oneIf(o.compare(v, leader) == 0) - 1
		}
	}
	return leader, lead >= voteLead
}

// gatherOthers moves the elements that differ from common to the front of s, and returns them.
func (o *sorter[E]) gatherOthers(w *Worker, s []E, common E) []E {
	b := blocks{len(s), serialMerge}
	counts := make([]int, b.count())
	b.each(w, func(_ *Worker, block, lo, hi int) { counts[block] = o.othersFirst(s[lo:hi], common) })
	n := 0
	for block, count := range counts {
		lo, _ := b.bounds(block)
		swapWithEnd(w, s[n:lo+count], min(count, lo-n))
		n += count
	}
	return s[:n]
}

// swapWithEnd moves the first n elements of s to its end, in order, and those that were there forward.
func swapWithEnd[E any](w *Worker, s []E, n int) {
	for end := s[len(s)-n:]; n > 0; {
		lo := max(n-serialMerge, 0)
		for i := n - 1; i >= lo; i-- {
			s[i], end[i] = end[i], s[i]
		}
		w.spend(n - lo)
		n = lo
	}
}

// othersFirst moves the elements that differ from common to the front of s, and counts them.
func othersFirst[E cmp.Ordered](s []E, common E) (n int) {
	if s[0] == common && s[len(s)-1] == common && ascent(s) == len(s) { // reading is faster than swapping
		return 0
	}
	for i, v := range s {
		s[i], s[n] = s[n], v
		n += oneIf(v != common)
	}
	return n
}

func (compare comparison[E]) othersFirst(s []E, common E) (n int) {
	for i := range s {
		if compare(s[i], common) != 0 {
			s[i], s[n] = s[n], s[i]
			n++
		}
	}
	return n
}
