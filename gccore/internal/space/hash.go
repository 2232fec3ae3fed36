package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Hash returns an object's identity hash. It comes from the address at which
// the object was first hashed, and takes up a word only once the object moves.
func Hash(o raw.Addr) uint64 {
	switch h := o.Header(); {
	case h.Stale():
		panic(raw.StaleMessage)
	case h&raw.HashStored != 0:
		return (o + raw.Addr(h.SmallSize()-raw.WordSize)).Load()
	case h&raw.Hashed == 0:
		o.SetFlag(raw.Hashed)
		if growth := &block.InfoOf(o).Growth; growth.Load() < block.Size {
			growth.Add(raw.WordSize)
		}
	}
	return addressHash(o)
}

// copySize returns the most that copies of a block's live bytes can take. No object
// is smaller than the word that it may gain.
func copySize(info *block.Info, live int) int { return live + min(live, int(info.Growth.Load())) }

// addressHash adds the block's salt, because a nursery hands out the same few
// addresses again and again. The mixing is SplitMix64's.
func addressHash(o raw.Addr) uint64 {
	x := uint64(o) + uint64(block.InfoOf(o).Salt)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
