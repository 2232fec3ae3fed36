package binding

import (
	"encoding/binary"
	"unsafe"
)

// Bool makes *b valid after a kernel has written it. Before release 1.23 ISPC
// stores true as 255, which Go takes for both true and false.
func Bool(b *bool) { *(*byte)(unsafe.Pointer(b)) &= 1 }

// Bools is [Bool] for each element of s.
func Bools(s []bool) {
	const lowBits = 0x0101010101010101
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
	for ; len(raw) >= 8; raw = raw[8:] {
		binary.NativeEndian.PutUint64(raw, binary.NativeEndian.Uint64(raw)&lowBits)
	}
	for i := range raw {
		raw[i] &= 1
	}
}
