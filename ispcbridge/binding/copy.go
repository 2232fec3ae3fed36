package binding

import (
	"bytes"
	"unsafe"

	"example.com/weft.git/ispcbridge"
)

// Copies returns a zero C for each element of s, or nil if s is nil.
func Copies[C, T any](s []T, align int) []C {
	if s == nil {
		return nil
	}
	return ispcbridge.MakeAligned[C](len(s), align)
}

// Update sets *field to *copied, unless they have the same bits already.
func Update[T any](field, copied *T) {
	size := unsafe.Sizeof(*field)
	if !bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(field)), size), unsafe.Slice((*byte)(unsafe.Pointer(copied)), size)) {
		*field = *copied
	}
}
