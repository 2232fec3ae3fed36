// Package block divides a heap's memory into blocks, lends them to spaces, and
// holds the heap to its limit.
//
// Memory comes in aligned chunks. The first block of a chunk describes the
// others, so an object's address leads to its block's [Info] and line marks by
// arithmetic alone.
package block

import (
	"slices"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
)

// The geometry. A chunk is the size of a huge page.
const (
	LineSize  = 256
	Size      = 32 << 10
	Lines     = Size / LineSize
	chunkSize = 2 << 20
	perChunk  = chunkSize / Size
)

// A Kind says which space a block belongs to.
type Kind uint8

// The kinds of block.
const (
	Immix Kind = iota
	Copy
	MarkSweep
	Large
	Immortal
	Kinds // how many there are
)

// A Block is the address of a block.
type Block raw.Addr

// Info describes a block. The block's space owns it; while a trace runs,
// workers read it and add to Live.
type Info struct {
	Kind     Kind
	Evacuate bool          // this collection moves objects out of the block
	Marked   uint8         // lines found marked by the last sweep
	Class    uint8         // the size class of a MarkSweep block
	Salt     uint32        // differs each time the block is lent, for identity hashes
	Live     atomic.Uint32 // at least the bytes of its old objects that live
	Growth   atomic.Uint32 // at least the bytes that its objects gain if they move; mutators add to it
}

// metadata is the first block of a chunk.
type metadata struct {
	info  [perChunk]Info
	marks [perChunk * Lines]uint8 // 1 if a live object touches the line
}

func metadataOf(a raw.Addr) *metadata { return raw.At[metadata](a &^ (chunkSize - 1)) }

// InfoOf returns the Info of the block in which an object starts.
func InfoOf(o raw.Addr) *Info { return &metadataOf(o).info[o%chunkSize/Size] }

// Info returns the block's description.
func (b Block) Info() *Info { return InfoOf(raw.Addr(b)) }

// Line returns the address of line i.
func (b Block) Line(i int) raw.Addr { return raw.Addr(b) + raw.Addr(i)*LineSize }

// MarkLines marks the lines under an object that lies within one block. Workers
// may race here, all writing the same value.
//
//go:norace
func MarkLines(o raw.Addr, size int) {
	marks := &metadataOf(o).marks
	first, last := o%chunkSize/LineSize, (o+raw.Addr(size)-1)%chunkSize/LineSize
	marks[first], marks[last] = 1, 1
	for line := first + 1; line < last; line++ {
		marks[line] = 1
	}
}

// LinesMarked reports whether every line under an object is marked.
func LinesMarked(o raw.Addr, size int) bool {
	first, last := o%chunkSize/LineSize, (o+raw.Addr(size)-1)%chunkSize/LineSize
	return !slices.Contains(metadataOf(o).marks[first:last+1], 0)
}

func (b Block) markWords() *[Lines / 8]uint64 {
	return raw.At[[Lines / 8]uint64](raw.AddrOf(&metadataOf(raw.Addr(b)).marks[b%chunkSize/LineSize]))
}

// ClearMarks unmarks every line.
func (b Block) ClearMarks() { *b.markWords() = [Lines / 8]uint64{} }

// FreeLines returns the lines that are not marked.
func (b Block) FreeLines() LineSet {
	// The product gathers the low bits of eight bytes in its top byte.
	const gather = 0x0102040810204080
	var marked LineSet
	words := b.markWords()
	for i := range 8 {
		marked.low |= words[i] * gather >> 56 << (8 * i)
		marked.high |= words[8+i] * gather >> 56 << (8 * i)
	}
	return LineSet{^marked.low, ^marked.high}
}
