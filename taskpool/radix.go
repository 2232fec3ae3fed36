package taskpool

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"
)

const (
	minRadix    = 96      // shorter slices are sorted by comparing
	cachedRadix = 1 << 15 // up to this length, a slice and its buffer stay in one core's cache
	maxDigit    = 10      // bits
)

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

// numberSorts sort the numbers of each kind, whatever their type is named.
var numberSorts = [...]func(w *Worker, first unsafe.Pointer, n int){
	reflect.Int: sortIntegers[int], reflect.Uint: sortIntegers[uint], reflect.Uintptr: sortIntegers[uintptr],
	reflect.Int8: sortIntegers[int8], reflect.Uint8: sortIntegers[uint8],
	reflect.Int16: sortIntegers[int16], reflect.Uint16: sortIntegers[uint16],
	reflect.Int32: sortIntegers[int32], reflect.Uint32: sortIntegers[uint32],
	reflect.Int64: sortIntegers[int64], reflect.Uint64: sortIntegers[uint64],
	reflect.Float32: sortFloats[int32], reflect.Float64: sortFloats[int64],
}

func sortIntegers[I integer](w *Worker, first unsafe.Pointer, n int) {
	s := unsafe.Slice((*I)(first), n)
	if sample := repeatedSample(s, cmp.Compare[I], slices.Sort[[]I]); sample != nil {
		countingSort(w, s, sample)
	} else {
		radixSort(w, s, new(radixSpace[I]))
	}
}

// sortFloats sorts floats as integers of the same size. Flipping the magnitude of
// the negative ones puts them in order, with NaNs at both ends. Adding the number
// of positive NaNs then wraps those round to the front.
func sortFloats[I int32 | int64](w *Worker, first unsafe.Pointer, n int) {
	s := unsafe.Slice((*I)(first), n)
	sign, fraction := 31, 23
	if unsafe.Sizeof(s[0]) == 8 {
		sign, fraction = 63, 52
	}
	magnitude, nans := I(1)<<sign-1, I(1)<<fraction-1
	recode := func(before, after I) {
		For(w, n, func(_ *Worker, lo, hi int) {
			for i, v := range s[lo:hi] {
				if v += before; v < 0 {
					v ^= magnitude
				}
				s[lo+i] = v + after
			}
		})
	}
	recode(0, nans)
	sortIntegers[I](w, first, n)
	recode(-nans, 0)
}

// A radixSpace is the memory that the passes of one sort hand on to each other.
type radixSpace[I integer] struct {
	buffers Scratch[[]I]
	packers packerPool[I]
}

// radixSort sorts s by the leading bits of each element's distance from the least,
// and then each group that those bits leave tied in the same way. So it takes a few
// passes however the values lie. A worker needs a buffer only for the part in its cache.
func radixSort[I integer](w *Worker, s []I, space *radixSpace[I]) {
	switch {
	case len(s) < minRadix:
		slices.Sort(s)
	case len(s) <= cachedRadix:
		sortCached(w, s, space)
	default:
		sortByBuckets(w, s, space)
	}
	w.spend(len(s))
}

// A digit is some bits of an integer's distance from a base.
type digit struct {
	base, mask uint64
	shift      uint
}

func (d digit) of(v uint64) uint64 { return (v - d.base) >> (d.shift & 63) & d.mask }

func (d digit) values() int { return int(d.mask) + 1 }

// leadingDigit returns the first bits in which the integers of a range differ.
func leadingDigit[I integer](r extent[I], width int) digit {
	differing := bits.Len64(uint64(r.most) - uint64(r.least))
	return digit{base: uint64(r.least), mask: 1<<min(width, differing) - 1, shift: uint(max(differing-width, 0))}
}

type extent[I integer] struct{ least, most I }

func extentOf[I integer](s []I) extent[I] {
	least, most := s[0], s[0]
	for _, v := range s {
		least, most = min(least, v), max(most, v)
	}
	return extent[I]{least, most}
}

func count[I integer](t *tally, s []I, d digit) {
	for _, v := range s {
		t[d.of(uint64(v))%uint64(len(t))]++
	}
}

// sortByBuckets distributes s by one digit in parallel, and sorts each bucket.
func sortByBuckets[I integer](w *Worker, s []I, space *radixSpace[I]) {
	whole := Reduce(w, len(s),
		func(_ *Worker, lo, hi int) extent[I] { return extentOf(s[lo:hi]) },
		func(a, b extent[I]) extent[I] { return extent[I]{min(a.least, b.least), max(a.most, b.most)} })
	if whole.least == whole.most {
		return
	}
	d := leadingDigit(whole, min(bits.Len(uint(len(s)/cachedRadix))+3, maxDigit))
	ends := distributeInPlace(w, s, d, &space.packers)
	if d.shift > 0 {
		eachBucket(w, ends, func(w *Worker, _, lo, hi int) { radixSort(w, s[lo:hi], space) })
	}
}

// sortCached sorts s by two digits, the lower first. They have far more values than
// s has elements, so ties are few unless the elements cluster.
func sortCached[I integer](w *Worker, s []I, space *radixSpace[I]) {
	whole := extentOf(s)
	if whole.least == whole.most {
		return
	}
	both := leadingDigit(whole, min(bits.Len(uint(len(s)))+6, 2*maxDigit))
	half := uint(bits.Len64(both.mask)) / 2
	buffer := space.buffers.Get(w)
	*buffer = slices.Grow((*buffer)[:0], len(s))[:len(s)]
	pass(*buffer, s, digit{both.base, 1<<half - 1, both.shift})
	pass(s, *buffer, digit{both.base, both.mask >> half, both.shift + half})

	for i := 1; i < len(s); i++ {
		if s[i] >= s[i-1] {
			continue
		}
		tie, lo := both.of(uint64(s[i])), i-1
		for lo > 0 && both.of(uint64(s[lo-1])) == tie {
			lo--
		}
		for i < len(s) && both.of(uint64(s[i])) == tie {
			i++
		}
		radixSort(w, s[lo:i], space)
	}
}

// pass sorts stably by one digit.
func pass[I integer](to, from []I, d digit) {
	var t [1]tally
	count(&t[0], from, d)
	place(t[:], d.values())
	for _, v := range from {
		at := &t[0][d.of(uint64(v))%uint64(len(t[0]))]
		i := *at
		*at, to[i] = i+1, v
	}
}
