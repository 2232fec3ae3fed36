package binding

import (
	"math"
	"unsafe"
)

type beyond32Bits struct{}

func (beyond32Bits) String() string {
	return "covers 2 GiB or more, which 32-bit addressing cannot reach; generate without -addressing 32"
}

// Addressable32 panics if an offset into s may not fit in an int32.
func Addressable32[T any](fn, name string, s []T) {
	if uintptr(len(s))*unsafe.Sizeof(s[0]) > math.MaxInt32 {
		panic(argumentError{fn, name, beyond32Bits{}})
	}
}
