package ispcbridge

import (
	"fmt"
	"reflect"
	"unsafe"
)

const (
	// Go gives an object larger than this whole pages of its own.
	largeObject = 32 << 10
	maxAlign    = 4096
)

// MakeAligned returns n zero values whose first is at a multiple of align, a
// power of two up to 4096. An align of 64 suits every vector register. The
// slice is ordinary Go memory, and append moves it like any other.
func MakeAligned[T any](n, align int) []T {
	if n < 0 || align <= 0 || align > maxAlign || align&(align-1) != 0 {
		panic(fmt.Errorf("ispcbridge.MakeAligned: %w: need a length of zero or more and a power of two up to %d, not %d and %d",
			ErrArgument, maxAlign, n, align))
	}
	size := int(reflect.TypeFor[T]().Size())
	if n == 0 || size == 0 {
		return make([]T, n)
	}
	// The memory must be allocated as T for the collector to see its pointers, so
	// only whole elements can be skipped. After spare of them the offsets repeat.
	spare := align/min(align, size&-size) - 1
	if spare <= largeObject/size {
		s := make([]T, n+spare)
		for skip := range spare + 1 {
			if uintptr(unsafe.Pointer(&s[skip]))%uintptr(align) == 0 {
				return s[skip : skip+n : skip+n]
			}
		}
	}
	return make([]T, max(n, largeObject/size+1))[:n:n]
}
