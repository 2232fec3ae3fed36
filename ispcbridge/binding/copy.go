package binding

import (
	"bytes"
	"runtime"
	"unsafe"

	"example.com/weft.git/ispcbridge"
)

// An Address stands for a slice in the copy of a struct that a kernel is given.
// It is no pointer, because a kernel may leave it just past the slice's end,
// and Go's collector ends the process on such a pointer.
type Address uintptr

// Copies returns a zero C for each element of s, or nil if s is nil.
func Copies[C, T any](s []T, align int) []C {
	if s == nil {
		return nil
	}
	return ispcbridge.MakeAligned[C](len(s), align)
}

// Lend pins s and returns its address, which is never 0.
func Lend[T any](pins *runtime.Pinner, s []T) Address {
	pins.Pin(start(s))
	return Address(start(s))
}

func start[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return zeros
	}
	return unsafe.Pointer(&s[0])
}

type strayed struct{}

func (strayed) String() string {
	return "was left pointing outside its slice; the kernel may only advance it, or set it to NULL"
}

// Follow makes *s start where the kernel left the address that it was lent. It
// panics if that is neither 0, nor an element of *s, nor its end.
func Follow[T any](fn, name string, s *[]T, left Address) {
	offset, size := uintptr(left)-uintptr(start(*s)), unsafe.Sizeof((*s)[0])
	switch {
	case offset == 0, left == 0 && *s == nil:
	case left == 0:
		*s = nil
	case offset <= uintptr(len(*s))*size && offset%size == 0:
		*s = (*s)[offset/size:]
	default:
		panic(argumentError{fn, name, strayed{}})
	}
}

// Update sets *field to *copied, unless they have the same bits already.
func Update[T any](field, copied *T) {
	size := unsafe.Sizeof(*field)
	if !bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(field)), size), unsafe.Slice((*byte)(unsafe.Pointer(copied)), size)) {
		*field = *copied
	}
}
