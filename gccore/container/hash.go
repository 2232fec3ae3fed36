package container

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// The seeds keep a guest from choosing keys that collide. They belong to the process, so that a
// stored hash holds in any copy of its heap. No order of entries depends on them.
var (
	textSeed  = maphash.MakeSeed()
	wordSeeds = [2]uint64{rand.Uint64(), rand.Uint64()}
)

// Two bits of a hash give the kind of its key.
const (
	// byContent is for an entry that Tables.Add made. The index keeps this bit, so a search for
	// another kind of entry does not meet it.
	byContent = 1 << 31
	// ofText is for a string. It also keeps a string's hash from being zero, which means "not cached yet".
	ofText = 1 << 63
)

func hashText(text string) uint64 {
	// Two loads that may overlap cover most names, at a third of the cost of package maphash.
	b := unsafe.Slice(unsafe.StringData(text), len(text))
	var front, back uint64
	switch n := len(b); {
	case n > 16:
		return maphash.String(textSeed, text)&^byContent | ofText
	case n >= 8:
		front, back = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		front, back = uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
	case n > 0:
		front, back = uint64(b[0])<<8|uint64(b[n/2]), uint64(b[n-1])
	}
	return mix(front, back, uint64(len(b))) | ofText
}

func hashWord(x uint64) uint64 { return mix(x, bits.RotateLeft64(x, 32), 0) }

// mix multiplies twice, since once leaves a pattern in the hashes of evenly spaced words.
func mix(x, y, z uint64) uint64 {
	x, y = bits.Mul64(x^wordSeeds[0], y^wordSeeds[1])
	x, y = bits.Mul64(x^y^z, 0x9e3779b97f4a7c15)
	return (x ^ y) &^ (byContent | ofText)
}
