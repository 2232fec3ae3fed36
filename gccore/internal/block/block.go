// Package block divides a heap's memory into blocks, lends them to spaces, and
// holds the heap to its limit.
//
// Memory comes in aligned chunks. The first blocks of a chunk describe the
// others, so an object's address leads to its heap, its space and its mark bit by
// arithmetic alone.
package block

import "example.com/weft.git/gccore/internal/raw"

// The geometry. A chunk is the size of a huge page.
const (
	Size      = 32 << 10
	ChunkSize = 2 << 20
	PerChunk  = ChunkSize / Size

	// A chunk starts with a block of marks, and then one of free maps.
	metadataSize = 2 * Size

	// MaxRun is the most bytes that adjacent blocks of one chunk can have.
	MaxRun = ChunkSize - metadataSize
)

// A Block is the address of a block.
type Block raw.Addr

// Of returns the block that a lies in.
func Of(a raw.Addr) Block { return Block(a &^ (Size - 1)) }

// Start returns the address of the block's first byte.
func (b Block) Start() raw.Addr { return raw.Addr(b) }

// End returns the address after the block.
func (b Block) End() raw.Addr { return raw.Addr(b) + Size }

// Index returns the block's place in its chunk.
func (b Block) Index() int { return int(b % ChunkSize / Size) }

// An Owner tells the pools of a process apart. None is zero.
type Owner uint64

// A descriptor starts each chunk, in the part of the mark bitmap that would stand
// for the chunk's first block. The pool writes an entry as it lends the block, and
// anyone who has an object there may read it.
type descriptor struct {
	owner Owner // first, since gccore's inlined Store reads it there
	space [PerChunk]uint8
	old   [PerChunk]bool
	salt  [PerChunk]uint32 // differs each time that the block is lent, for identity hashes
	index int              // among the pool's chunks, or -1 in a region of one object
}

//go:norace
func describe(a raw.Addr) *descriptor { return raw.At[descriptor](a &^ (ChunkSize - 1)) }

// OwnerOf returns the pool that an object is in.
//
//go:norace
func OwnerOf(o raw.Addr) Owner { return describe(o).owner }

// SpaceOf returns the number of the [Account] that an object's block is lent to.
//
//go:norace
func SpaceOf(o raw.Addr) uint8 { return describe(o).space[o%ChunkSize/Size] }

// AllOld reports whether an object's block is known to hold no young one. That spares a nursery
// collection the cache miss of reading an old object's header.
//
//go:norace
func AllOld(o raw.Addr) bool { return describe(o).old[o%ChunkSize/Size] }

// SetAllOld sets what [AllOld] reports, which is false when a block is lent.
//
//go:norace
func (b Block) SetAllOld(old bool) { describe(b.Start()).old[b.Index()] = old }

// SaltOf returns a number that stays the same for as long as an object's block is lent.
func SaltOf(o raw.Addr) uint32 { return describe(o).salt[o%ChunkSize/Size] }

// ChunkOf returns the number of an object's chunk, counting from zero, or -1 if the
// object has a region of its own.
func ChunkOf(o raw.Addr) int { return describe(o).index }

// Number returns the place of a chunk's block in its pool. Unlike the address, it is the same in every run.
func (b Block) Number() int { return ChunkOf(b.Start())*PerChunk + b.Index() }
