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

type beyond32BitIndex struct{}

func (beyond32BitIndex) String() string {
	return "has more elements than an int32 can index; make a parameter of its length an int64"
}

// Indexable32 panics if the length of s, at which a loop ends, does not fit in an int32.
func Indexable32[T any](fn, name string, s []T) {
	if len(s) > math.MaxInt32 {
		panic(argumentError{fn, name, beyond32BitIndex{}})
	}
}
