package binding

import (
	"cmp"
	"runtime"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"example.com/weft.git/ispcbridge"
)

// An Address stands for a slice in the copy of a struct that a kernel is given.
// It is an integer, because a kernel may leave it just past the slice's end,
// and Go's collector ends the process on such a pointer.
type Address uintptr

// Lend pins s and returns its address, which is never 0.
func Lend[T any](pins *runtime.Pinner, s []T) Address {
	pins.Pin(stableData(s))
	return startOf(s)
}

// largeZeros stands in for zeros where an element is larger than zerosSize. It maps
// the element's size to a *byte with that many zero bytes.
var largeZeros sync.Map

// stableData is [Data], except that it gives the same address each time.
func stableData[T any](s []T) unsafe.Pointer {
	size := unsafe.Sizeof(s[0])
	if len(s) > 0 || size <= zerosSize {
		return Data(s)
	}
	p, ok := largeZeros.Load(size)
	if !ok {
		p, _ = largeZeros.LoadOrStore(size, &ispcbridge.MakeAligned[byte](int(size), zerosAlign)[0])
	}
	return unsafe.Pointer(p.(*byte))
}

func startOf[T any](s []T) Address { return Address(stableData(s)) }
func endOf[T any](s []T) Address   { return startOf(s) + Address(uintptr(len(s))*unsafe.Sizeof(s[0])) }

// A Loan is a slice that a kernel was given, and where it left the pointer.
//
// After the kernel, generated code makes a Loan for each slice of one element type
// with [Returned], [Assigned] or [Kept], and passes them all to [Settle]. It then
// updates each slice field, in the same order, with [Follow] or [Adopt].
type Loan[T any] struct {
	lent  []T
	left  Address // the pointer's value after the kernel
	moved bool    // whether the pointer no longer belongs to lent
	into  []T     // the slice that it is in now
}

// Returned describes a slice whose pointer the kernel left at an address.
func Returned[T any](s []T, left Address) Loan[T] {
	_, within := sliceFrom(s, left)
	return Loan[T]{lent: s, left: left, moved: !within && (left != 0 || s != nil), into: s}
}

// Assigned is [Returned] for a kernel that advances no pointer. One that has
// changed is then another slice's, even if that starts where s ends.
func Assigned[T any](s []T, left Address) Loan[T] {
	l := Returned(s, left)
	l.moved = l.moved || left != 0 && left != startOf(s)
	return l
}

// Kept describes a slice whose pointer the kernel could only read.
func Kept[T any](s []T) Loan[T] { return Returned(s, startOf(s)) }

// sliceFrom returns the part of s that starts at an address, if that is an element
// of s or its end.
func sliceFrom[T any](s []T, at Address) (rest []T, ok bool) {
	offset, size := uintptr(at-startOf(s)), unsafe.Sizeof(s[0])
	switch {
	case offset == 0:
		return s, true
	case offset > uintptr(len(s))*size || offset%size != 0:
		return nil, false
	}
	return s[offset/size:], true
}

// Settle finds the slice that each pointer is in, among all of one type that a
// call lent. A kernel may have exchanged them, or pointed one into another.
//
// Slices are often neighbours, so the end of one may be the start of the next.
// A [Returned] pointer there takes the next slice if that one's pointer has moved
// away, as in a swap. Otherwise it has reached the end of its own, as in a stream.
func Settle[T any](loans []Loan[T]) {
	if !slices.ContainsFunc(loans, func(l Loan[T]) bool { return l.moved }) {
		return
	}
	atEnd := map[Address]int{} // the loans whose pointers are at their slices' ends
	for i, l := range loans {
		if len(l.lent) > 0 && l.left == endOf(l.lent) {
			atEnd[l.left] = i
		}
	}
	// A pointer that moves vacates its slice. A neighbour's pointer at the start of
	// that slice then counts as moved too, which vacates the neighbour, and so on.
	vacant := map[Address][]T{}
	for i := range loans {
		for ok := loans[i].moved; ok; {
			l := &loans[i]
			l.moved, vacant[startOf(l.lent)] = true, l.lent
			i, ok = atEnd[startOf(l.lent)]
			delete(atEnd, startOf(l.lent))
		}
	}
	var sorted [][]T
	for i := range loans {
		l := &loans[i]
		if !l.moved || l.left == 0 {
			continue
		}
		if s, ok := vacant[l.left]; ok {
			l.into = s
			continue
		}
		if sorted == nil {
			sorted = outermost(loans)
		}
		if n := sort.Search(len(sorted), func(n int) bool { return startOf(sorted[n]) > l.left }); n > 0 {
			l.into = sorted[n-1]
		}
	}
}

// outermost returns the lent slices that lie within no other, sorted by address.
func outermost[T any](loans []Loan[T]) [][]T {
	all := make([][]T, len(loans))
	for i, l := range loans {
		all[i] = l.lent
	}
	slices.SortFunc(all, func(a, b []T) int { return cmp.Or(cmp.Compare(startOf(a), startOf(b)), len(b)-len(a)) })
	outer := all[:1]
	for _, s := range all[1:] {
		if endOf(s) > endOf(outer[len(outer)-1]) {
			outer = append(outer, s)
		}
	}
	return outer
}

type strayed struct{}

func (strayed) String() string {
	return "was left pointing outside the call's slices of its type; give it an ispcgen:outlen if the kernel points it at its own memory"
}

// Follow makes *s start where the kernel left the first of the settled loans,
// and returns the others. It panics if that is neither NULL nor in a slice.
func Follow[T any](fn, name string, s *[]T, loans []Loan[T]) []Loan[T] {
	l := &loans[0]
	if !l.moved && (l.left == 0 || l.left == startOf(l.lent)) {
		return loans[1:] // with no write, since goroutines may share *s
	}
	rest, ok := sliceFrom(l.into, l.left)
	if !ok && l.left != 0 {
		panic(argumentError{fn, name, strayed{}})
	}
	*s = rest
	return loans[1:]
}

// Adopt is [Follow] for a pointer that the kernel may leave anywhere, with n elements
// there. NULL gives nil, and so does a length of zero, for which Go keeps no address.
func Adopt[T any](fn, name string, s *[]T, loans []Loan[T], n Len) []Loan[T] {
	switch l := &loans[0]; {
	case l.left == startOf(l.lent) && (len(l.lent) == 0 || int64(len(l.lent)) == n.n): // as it was lent
	case l.left == 0 && l.lent == nil:
	case l.left == 0 || n.n == 0:
		*s = nil
	case n.n < 0:
		panic(argumentError{fn, name, badLength{need: n}})
	default:
		*s = unsafe.Slice(*(**T)(unsafe.Pointer(&l.left)), n.n)
	}
	return loans[1:]
}
