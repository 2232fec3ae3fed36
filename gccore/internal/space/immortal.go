package space

import (
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Immortal is the space that never moves or frees anything.
type Immortal struct {
	blockList
	inPlace

	sharedMu sync.Mutex
	shared   Buffers // outlasts collections, so that none leaves a block half used
}

// NewImmortal returns an empty immortal space.
func NewImmortal(pool *block.Pool) *Immortal {
	return &Immortal{blockList: blockList{pool: pool, kind: block.Immortal}}
}

// AllocShared is Alloc from a buffer of the space's own.
func (s *Immortal) AllocShared(size int) raw.Addr {
	s.sharedMu.Lock()
	defer s.sharedMu.Unlock()
	return s.Alloc(&s.shared, size, false)
}

// Prepare implements [Space].
func (*Immortal) Prepare(*Trace) {}

// PostScanObject implements [Space].
func (*Immortal) PostScanObject(raw.Addr) {}

// Sweep implements [Space].
func (*Immortal) Sweep(*Trace) {}

// Each calls f for every object. They lie end to end, and zeros follow the last.
func (s *Immortal) Each(f func(raw.Addr)) {
	for _, b := range s.blocks {
		for o := b.Line(0); o < b.Line(block.Lines) && o.Header() != 0; o += raw.Addr(o.Size()) {
			f(o)
		}
	}
}
