package binding

import (
	"encoding/binary"
	"unsafe"
)

// Bool makes *b valid after a kernel may have written it. Before release 1.23
// ISPC stores true as 255. Go assumes 0 or 1, so b and !b could both be true.
// A valid bool is not written, since other goroutines may be reading it.
func Bool(b *bool) {
	if raw := (*byte)(unsafe.Pointer(b)); *raw > 1 {
		*raw &= 1
	}
}

// Bools is [Bool] for each element of s.
func Bools(s []bool) {
	const lowBits = 0x0101010101010101
	for ; len(s) >= 8; s = s[8:] {
		raw := (*[8]byte)(unsafe.Pointer(&s[0]))[:]
		if word := binary.NativeEndian.Uint64(raw); word&^lowBits != 0 {
			binary.NativeEndian.PutUint64(raw, word&lowBits)
		}
	}
	for i := range s {
		Bool(&s[i])
	}
}
