package taskpool

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// smallSort is the longest slice that is left to package slices.
const smallSort = 1024

// Sort sorts s in ascending order, as [slices.Sort] does, with NaNs first. Numbers
// take linear time, and strings O(n log n). Unless s is short, or is in ascending or
// descending order already, Sort allocates a buffer as large as s.
func Sort[S ~[]E, E cmp.Ordered](on Runner, s S) {
	if len(s) <= smallSort {
		slices.Sort(s)
		return
	}
	descends := func(run []E) bool { return slices.IsSortedFunc(run, func(a, b E) int { return cmp.Compare(b, a) }) }
	if presorted(on, s, slices.IsSorted, descends) {
		return
	}
	if kind := reflect.TypeFor[E]().Kind(); kind == reflect.String {
		mergeSort(on, s, cmp.Compare, smallSort, slices.Sort)
	} else {
		numberSorts[kind](on, unsafe.Pointer(&s[0]), len(s))
	}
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
	ascends := func(run []E) bool { return slices.IsSortedFunc(run, compare) }
	descends := func(run []E) bool { // strictly, or reversing would not be stable
		return slices.IsSortedFunc(run, func(later, earlier E) int { return -oneIf(compare(later, earlier) >= 0) })
	}
	if !presorted(on, s, ascends, descends) {
		mergeSort(on, s, compare, leaf, func(run []E) { serial(run, compare) })
	}
}

// presorted sorts s if that takes no more than reversing it, and reports whether it did.
func presorted[E any](on Runner, s []E, ascends, descends func(run []E) bool) bool {
	throughout := func(holds func([]E) bool) bool {
		return Find(on, len(s)-1, func(_ *Worker, lo, hi int) int { return -oneIf(holds(s[lo : hi+1])) }) < 0
	}
	if throughout(ascends) {
		return true
	}
	if !throughout(descends) {
		return false
	}
	For(on, len(s)/2, func(_ *Worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			s[i], s[len(s)-1-i] = s[len(s)-1-i], s[i]
		}
	})
	return true
}
