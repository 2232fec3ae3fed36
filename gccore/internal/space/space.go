// Package space holds the policies for allocating and reclaiming objects.
//
// Spaces borrow blocks from one pool and know nothing of each other. They
// report exhaustion and first visits by their results, and never call upward.
package space

import "example.com/weft.git/gccore/internal/raw"

// MaxSmall is the size of the largest object that shares a block with others.
const MaxSmall = 16 << 10

// A Space is a set of blocks under one policy. A collection calls Prepare, then
// TraceObject and PostScanObject from any number of workers, then Sweep.
type Space interface {
	Prepare(t *Trace)

	// TraceObject keeps o alive, and returns where it now is and whether this
	// was its first visit. A copy goes into b.
	TraceObject(t *Trace, o raw.Addr, b *Buffers) (now raw.Addr, first bool)
	PostScanObject(o raw.Addr)

	Sweep(t *Trace)

	// Occupied returns the bytes that the last sweep could not offer for reuse.
	Occupied() int
}

// A Small space allocates objects of up to [MaxSmall] bytes.
type Small interface {
	Space

	// Alloc returns size bytes, zeroed unless b is a collector's, or zero if a
	// collection must come first. Threads call it at once, each with its own b.
	// It may keep the objects for which apart is set away from the others.
	Alloc(b *Buffers, size int, apart bool) raw.Addr
}

// inPlace is the tracing of spaces that never move an object.
type inPlace struct{}

func (inPlace) TraceObject(t *Trace, o raw.Addr, _ *Buffers) (raw.Addr, bool) {
	return t.Visit(o, nil)
}
