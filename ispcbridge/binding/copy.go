package binding

import (
	"bytes"
	"unsafe"

	"example.com/weft.git/ispcbridge"
)

// Copies allocates the copies of s that a kernel is given: a zero C for each
// element, starting at a multiple of align. It returns nil if s is nil.
func Copies[C, T any](s []T, align int) []C {
	if s == nil {
		return nil
	}
	return ispcbridge.MakeAligned[C](len(s), align)
}

// Update sets *field to *copied, unless they have the same bits already.
// Goroutines can thus share an argument that the kernel does not change.
func Update[T any](field, copied *T) {
	size := unsafe.Sizeof(*field)
	if !bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(field)), size), unsafe.Slice((*byte)(unsafe.Pointer(copied)), size)) {
		*field = *copied
	}
}
