package binding

import (
	"fmt"
	"unsafe"

	"example.com/weft.git/ispcbridge"
)

// An argumentError is formatted only when it is read. That keeps calls to fmt out
// of the checks, so that they inline.
type argumentError struct {
	fn, name string
	problem  fmt.Stringer
}

func (e argumentError) Error() string {
	return fmt.Sprintf("%s: %v: %s %v", e.fn, ispcbridge.ErrArgument, e.name, e.problem)
}

func (argumentError) Unwrap() error { return ispcbridge.ErrArgument }

type badLength struct {
	have int
	need Len
}

func (p badLength) String() string {
	switch {
	case p.need.n == invalid:
		return "has a declared length that overflows or is undefined"
	case p.need.n < 0:
		return fmt.Sprintf("has a negative declared length, %d", p.need.n)
	}
	return fmt.Sprintf("is too short: it has %d elements and needs %d", p.have, p.need.n)
}

type isNil struct{}

func (isNil) String() string { return "is nil" }

type misaligned uintptr

func (p misaligned) String() string {
	return fmt.Sprintf("is not aligned to %d bytes; allocate it with ispcbridge.MakeAligned", uintptr(p))
}

type overlaps string

func (p overlaps) String() string {
	return "overlaps " + string(p) + ", and the kernel may write to one of them"
}

// Slice returns the first need elements of s, the argument name of the function
// fn. It panics if there are no such elements.
func Slice[T any](fn, name string, s []T, need Len) []T {
	if uint64(need.n) > uint64(len(s)) {
		panic(argumentError{fn, name, badLength{len(s), need}})
	}
	return s[:need.n]
}

// One returns *p as a slice, for the other checks. It panics if p is nil.
func One[T any](fn, name string, p *T) []T {
	if p == nil {
		panic(argumentError{fn, name, isNil{}})
	}
	return unsafe.Slice(p, 1)
}

// Optional is [One] for a pointer that may be nil, which gives a nil slice.
func Optional[T any](p *T) []T {
	if p == nil {
		return nil
	}
	return unsafe.Slice(p, 1)
}

// Aligned panics unless s is empty or starts at a multiple of align, a power of two.
func Aligned[T any](fn, name string, s []T, align uintptr) {
	if len(s) > 0 && uintptr(unsafe.Pointer(&s[0]))&(align-1) != 0 {
		panic(argumentError{fn, name, misaligned(align)})
	}
}

// Disjoint panics if a and b share memory. ISPC assumes that no arguments do.
func Disjoint[A, B any](fn, aName string, a []A, bName string, b []B) {
	p, q := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	if max(p, q) < min(p+uintptr(len(a))*unsafe.Sizeof(a[0]), q+uintptr(len(b))*unsafe.Sizeof(b[0])) {
		panic(argumentError{fn, aName, overlaps(bName)})
	}
}

// Nothing that ISPC lays out needs more alignment than this.
const zerosAlign = 512

const zerosSize = 4096

var zeros = unsafe.Pointer(&ispcbridge.MakeAligned[byte](zerosSize, zerosAlign)[0])

// Data returns the address of s. ISPC may read the first element of any array,
// so an empty slice gives the address of an aligned zero value.
func Data[T any](s []T) unsafe.Pointer {
	switch {
	case len(s) > 0:
		return unsafe.Pointer(&s[0])
	case unsafe.Sizeof(s[0]) <= zerosSize:
		return zeros
	}
	// A call of MakeAligned would keep Data from inlining.
	p := unsafe.Pointer(new(struct {
		_ T
		_ [zerosAlign]byte
	}))
	return unsafe.Add(p, -uintptr(p)%zerosAlign)
}

// OptionalData is [Data], except that a nil slice gives nil.
func OptionalData[T any](s []T) unsafe.Pointer {
	if s == nil {
		return nil
	}
	return Data(s)
}
