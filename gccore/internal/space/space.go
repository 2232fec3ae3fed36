// Package space holds the policies for allocating and reclaiming objects.
//
// Spaces borrow blocks from one pool and know nothing of each other, or of
// tracing: a trace leaves marks, and a sweep reads them. They report exhaustion by
// their results, and never call upward.
package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// A Space is a set of blocks under one policy. Mutators allocate from it at the same
// time; these methods need the world stopped.
type Space interface {
	// Number is what [block.SpaceOf] gives for the space's objects.
	Number() uint8

	// Moves is the space's whole tracing policy, which both delegates follow.
	Moves() Moves

	// Each calls f for every marked object.
	Each(f func(raw.Addr))

	// Sweep reclaims what a full collection left unmarked, and clears the marks.
	Sweep()

	// Occupied returns the bytes that sweeping has not offered for reuse.
	Occupied() int
}

// Moves says which small objects a trace copies out of a space, if it has a target
// with room and they are not pinned. Tracing never moves a wide object.
type Moves uint8

// The policies.
const (
	MovesNothing Moves = iota
	MovesYoung
	MovesAll
)

// A Fate says what a nursery collection has done with its survivors.
type Fate uint8

// The fates.
const (
	Promoted       Fate = iota
	PromotedMarked      // old objects are being marked, and these keep their marks
	Aged                // they are still young
)

// MarkExtent marks all the memory of a reached object, so that no sweep reclaims it.
func MarkExtent(o raw.Addr) {
	start, size := markedExtent(o)
	block.Mark(start, size, true)
}

// UnmarkExtent undoes MarkExtent, while no other thread is marking.
func UnmarkExtent(o raw.Addr) { block.Unmark(markedExtent(o)) }

func markedExtent(o raw.Addr) (start raw.Addr, size int) {
	if start, size = o.Extent(); size > block.MaxRun {
		return o, raw.WordSize // the rest of a region has no bitmap
	}
	return start, size
}

// eachMarked calls f with each marked object that starts in b, from the address
// from on. It returns where the last one ends, which may be in a later block.
func eachMarked(b block.Block, from raw.Addr, f func(o raw.Addr)) raw.Addr {
	for {
		start := b.NextMarked(max(from, b.Start()))
		if start == b.End() {
			return from
		}
		o := raw.ObjectAt(start)
		_, size := o.Extent()
		from = start + raw.Addr(size)
		f(o)
	}
}
