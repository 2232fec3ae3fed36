package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Hash returns an object's identity hash. It comes from the address at which
// the object was first hashed, and is stored only once the object moves.
func Hash(o raw.Addr) uint64 {
	switch h := o.Header(); {
	case h.Stale():
		panic(raw.StaleMessage)
	case h&raw.HashStored != 0:
		return o.HashWord().Load()
	case h&raw.Hashed == 0:
		o.SetFlag(raw.Hashed)
	}
	return addressHash(o)
}

// Growth returns the bytes that an object with this header gains if it moves.
func Growth(h raw.Header) int {
	if h&(raw.Hashed|raw.HashStored|raw.Wide) == raw.Hashed {
		return raw.WordSize
	}
	return 0
}

// KeepHash completes the copy at to of the object that was at from.
func KeepHash(to, from raw.Addr) {
	if h := to.Header(); h&(raw.Hashed|raw.HashStored) == raw.Hashed {
		to.SetHeader(h | raw.HashStored)
		to.HashWord().Store(addressHash(from))
	}
}

// addressHash adds the block's salt, because a nursery hands out the same few
// addresses again and again. The mixing is SplitMix64's.
func addressHash(o raw.Addr) uint64 {
	x := uint64(o) + uint64(block.SaltOf(o))*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
