package container

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// The seeds keep a guest from choosing keys that collide. They belong to the process, so that a
// stored hash holds in any copy of its heap. No order of entries depends on them.
var (
	textSeed  = maphash.MakeSeed()
	wordSeeds = [2]uint64{rand.Uint64(), rand.Uint64()}
)

// byContent is set in the hash of an entry that Tables.Add made, and in no other. The index
// keeps this bit, so a search for one kind of entry never meets the other.
const byContent = 1 << 31

// hashText never returns zero, which stands for a hash that is yet to be computed.
func hashText(text string) uint64 { return maphash.String(textSeed, text)&^byContent | 1<<63 }

// hashWord multiplies twice, since once leaves a pattern in the hashes of evenly spaced words.
func hashWord(x uint64) uint64 {
	high, low := bits.Mul64(x^wordSeeds[0], bits.RotateLeft64(x, 32)^wordSeeds[1])
	high, low = bits.Mul64(high^low, 0x9e3779b97f4a7c15)
	return (high ^ low) &^ byContent
}
