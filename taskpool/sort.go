package taskpool

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// smallSort is the longest slice that is left to package slices.
const smallSort = 1024

// Sort sorts s in ascending order, as [slices.Sort] does, with NaNs first. Numbers
// take linear time, and strings O(n log n). Sort may allocate about as much memory as s takes.
// It needs less if s is short, mostly one value, nearly in ascending or descending order, or
// millions of numbers of which few repeat.
func Sort[S ~[]E, E cmp.Ordered](on Runner, s S) {
	if len(s) <= smallSort {
		slices.Sort(s)
		return
	}
	first, kind := unsafe.Pointer(&s[0]), reflect.TypeFor[E]().Kind()
	if kind == reflect.String {
		o := orderedSorter(strings.Compare)
		o.general = o.byComparing
		o.run(on, unsafe.Slice((*string)(first), len(s)))
		return
	}
	o := orderedSorter(cmp.Compare[E])
	o.general = func(w *Worker, s []E) { numberSorts[kind](w, unsafe.Pointer(&s[0]), len(s)) }
	o.run(on, s)
}

func orderedSorter[E cmp.Ordered](compare func(a, b E) int) *sorter[E] {
	return &sorter[E]{compare: compare, ascent: ascent[E], othersFirst: othersFirst[E], leaf: smallSort, serial: slices.Sort[[]E]}
}

func ascent[E cmp.Ordered](s []E) int {
	i := 1 // four at a time is twice as fast; a NaN is left to the second loop
	for t := s; len(t) > 4 && t[0] <= t[1] && t[1] <= t[2] && t[2] <= t[3] && t[3] <= t[4]; t = t[4:] {
		i += 4
	}
	for ; i < len(s); i++ {
		if cmp.Less(s[i], s[i-1]) {
			return i
		}
	}
	return len(s)
}

// SortFunc sorts s by compare, as [slices.SortFunc] does, and calls compare in
// parallel, O(n log n) times. Equal elements may change places, but do so in the same
// way on every run. It allocates as [Sort] does. If compare panics, s still holds
// each of its elements.
func SortFunc[S ~[]E, E any](on Runner, s S, compare func(a, b E) int) {
	sortFunc(on, s, compare, false, smallSort, slices.SortFunc)
}

// SortStableFunc is [SortFunc], but keeps equal elements in their order.
func SortStableFunc[S ~[]E, E any](on Runner, s S, compare func(a, b E) int) {
	const leaf = 12 // merging is faster than slices.SortStableFunc on more
	sortFunc(on, s, compare, true, leaf, slices.SortStableFunc)
}

func sortFunc[E any](on Runner, s []E, compare func(a, b E) int, stable bool, leaf int, serial func([]E, func(a, b E) int)) {
	if len(s) <= smallSort {
		serial(s, compare)
		return
	}
	o := &sorter[E]{compare: compare, stable: stable, leaf: leaf, serial: func(s []E) { serial(s, compare) }}
	o.general = o.byComparing
	o.ascent, o.othersFirst = comparison[E](compare).ascent, comparison[E](compare).othersFirst
	o.run(on, s)
}

type comparison[E any] func(a, b E) int

func (compare comparison[E]) ascent(s []E) int {
	for i := 1; i < len(s); i++ {
		if compare(s[i], s[i-1]) < 0 {
			return i
		}
	}
	return len(s)
}

// A sorter is one call's way to sort. What it does depends on the elements alone, and
// never on scheduling.
type sorter[E any] struct {
	compare func(a, b E) int
	stable  bool

	// These loops have a form for ordered values, which calls no function for each.
	ascent      func([]E) int // returns how many elements at the front are in order
	othersFirst func(s []E, common E) int

	serial  func([]E)          // sorts a short slice
	leaf    int                // the longest run of a merge sort that goes to serial
	general func(*Worker, []E) // sorts a long slice that has no order to keep
}

func (o *sorter[E]) run(on Runner, s []E) { Run(on, func(w *Worker) { o.sort(w, s) }) }

func (o *sorter[E]) sort(w *Worker, s []E) {
	if len(s) <= smallSort {
		o.serial(s)
		return
	}
	// A slice that is mostly one value may also be in order, and then its ends differ.
	first, second := (*sorter[E]).sortNearlySorted, (*sorter[E]).sortAroundMajority
	if o.compare(s[0], s[len(s)-1]) == 0 {
		first, second = second, first
	}
	if !first(o, w, s) && !second(o, w, s) {
		o.general(w, s)
	}
}

func (o *sorter[E]) byComparing(w *Worker, s []E) {
	buffer := make([]E, len(s))
	if sample := repeatedSample(s, o.compare, o.serial); sample != nil {
		o.sampleSort(w, s, buffer, sample)
	} else {
		o.mergeSort(w, s, buffer)
	}
}
