package taskpool

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

const (
	smallSort = 1024 // the longest slice that is left to package slices
	shortTail = 8    // an unsorted tail of up to one part in this many is sorted alone, and merged
)

// Sort sorts s in ascending order, as [slices.Sort] does, with NaNs first. Numbers
// take linear time, and strings O(n log n). Unless s is short, or is in ascending or
// descending order already, Sort allocates a buffer as large as s.
func Sort[S ~[]E, E cmp.Ordered](on Runner, s S) {
	if len(s) <= smallSort {
		slices.Sort(s)
		return
	}
	if presorted(on, s, cmp.Compare, firstTurn, func(tail []E) { Sort(on, tail) }) {
		return
	}
	if kind := reflect.TypeFor[E]().Kind(); kind == reflect.String {
		mergeSort(on, s, cmp.Compare, smallSort, slices.Sort)
	} else {
		numberSorts[kind](on, unsafe.Pointer(&s[0]), len(s))
	}
}

// firstTurn is for [presorted]. Equals go in either direction.
func firstTurn[E cmp.Ordered](run []E, descending bool) int {
	for i := 1; i < len(run); i++ {
		if descending && cmp.Less(run[i-1], run[i]) || !descending && cmp.Less(run[i], run[i-1]) {
			return i - 1
		}
	}
	return -1
}

// SortFunc sorts s by compare, as [slices.SortFunc] does, and calls compare in
// parallel, O(n log n) times. Equal elements may change places, but do so in the same
// way on every run. It allocates as [Sort] does. If compare panics, s still holds
// each of its elements.
func SortFunc[S ~[]E, E any](on Runner, s S, compare func(a, b E) int) {
	sortFunc(on, s, compare, smallSort, slices.SortFunc)
}

// SortStableFunc is [SortFunc], but keeps equal elements in their order.
func SortStableFunc[S ~[]E, E any](on Runner, s S, compare func(a, b E) int) {
	const leaf = 12 // merging is faster than slices.SortStableFunc on more
	sortFunc(on, s, compare, leaf, slices.SortStableFunc)
}

func sortFunc[E any](on Runner, s []E, compare func(a, b E) int, leaf int, serial func([]E, func(a, b E) int)) {
	if len(s) <= smallSort {
		serial(s, compare)
		return
	}
	firstTurn := func(run []E, descending bool) int {
		for i := 1; i < len(run); i++ {
			if compare(run[i], run[i-1]) < 0 != descending { // no equals descend, or reversing would not be stable
				return i - 1
			}
		}
		return -1
	}
	if !presorted(on, s, compare, firstTurn, func(tail []E) { sortFunc(on, tail, compare, leaf, serial) }) {
		mergeSort(on, s, compare, leaf, func(run []E) { serial(run, compare) })
	}
}

// presorted sorts s if it descends, or ascends but for a short tail, and reports whether
// it did. FirstTurn returns the index after which a run leaves its direction, or -1.
func presorted[E any](on Runner, s []E, compare func(a, b E) int, firstTurn func(run []E, descending bool) int, sortTail func([]E)) bool {
	turn := func(descending bool) int {
		return Find(on, len(s)-1, func(_ *Worker, lo, hi int) int { return firstTurn(s[lo:hi+1], descending) })
	}
	switch sorted := turn(false) + 1; {
	case sorted == 0:
	case len(s)-sorted <= len(s)/shortTail:
		sortTail(s[sorted:])
		Run(on, func(w *Worker) { merger[E]{compare}.mergeBack(w, s, make([]E, len(s)), sorted) })
	case turn(true) < 0:
		For(on, len(s)/2, func(_ *Worker, lo, hi int) { reverse(s, lo, hi) })
	default:
		return false
	}
	return true
}

// reverse swaps the elements from lo up to hi with their mirror images.
func reverse[E any](s []E, lo, hi int) {
	for i, j := lo, len(s)-1-lo; i < hi; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}
