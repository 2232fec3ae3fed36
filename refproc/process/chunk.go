package process

import (
	"sync"
	"unsafe"

	"example.com/weft.git/gccore/object"
)

const (
	chunkHolders = 255
	chunkBytes   = int(unsafe.Sizeof(chunk{}))
)

// A chunk is a piece of a list of holders. A list in pieces grows without
// copying, is charged for in small steps, and splits into packets as it is.
type chunk struct {
	n       int
	holders [chunkHolders]object.Ref
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func (k *Kind) newChunk() *chunk {
	k.charge(chunkBytes)
	c := chunks.Get().(*chunk)
	c.n = 0
	return c
}

// promote adds the holders that survived to the old ones, in order. It merges
// neighbours that fit in one chunk, which keeps the list at least half full.
func (k *Kind) promote(survivors []*chunk) {
	freed := 0
	for _, c := range survivors {
		if n := len(k.old); n > 0 && k.old[n-1].n+c.n <= chunkHolders {
			last := k.old[n-1]
			last.n += copy(last.holders[last.n:], c.holders[:c.n])
			c.n = 0
		}
		if c.n > 0 {
			k.old = append(k.old, c)
		} else {
			chunks.Put(c)
			freed++
		}
	}
	k.charge(-freed * chunkBytes)
}
