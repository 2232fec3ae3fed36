package space

import (
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Buffers is the memory that one mutator allocates from without a lock. Spaces keep
// track of the blocks, so a collection retires Buffers by zeroing it.
type Buffers struct {
	Small Bump
	// Apart takes objects that would waste the rest of a short hole, and strings and the
	// like, which would thin out the linked objects that programs chase through.
	Apart Bump
	Wide  Bump    // not zeroed ahead
	Fixed Bump    // immortal objects; not zeroed ahead
	cells []cells // by size class, for MarkSweep
}

// For returns the bump for a small object.
func (b *Buffers) For(size int, text bool) *Bump {
	if text || size > block.LineSize && b.Small.block != 0 && !b.Small.fits(size) {
		return &b.Apart
	}
	return &b.Small
}

// Try returns zeroed memory for a small object from what the buffers hold, or zero.
func (b *Buffers) Try(size int, text bool) raw.Addr {
	if o := b.For(size, text).Try(size); o != 0 {
		return o
	}
	return b.tryCell(size)
}

// InUse reports whether the buffers hold any memory.
func (b *Buffers) InUse() bool {
	return b.Small.block|b.Apart.block|b.Wide.block|b.Fixed.block != 0 || b.cells != nil
}

// Abandon sends the owner's next allocation to the pool.
func (b *Buffers) Abandon() {
	for _, bump := range [...]*Bump{&b.Small, &b.Apart, &b.Wide, &b.Fixed} {
		bump.Next, bump.holes = 0, block.LineSet{}
		atomic.StoreUintptr(&bump.Limit, 0)
	}
	clear(b.cells)
}

// A Strategy says where a [Bump] looks for memory, and how it prepares it.
type Strategy struct {
	Borrower block.Borrower
	Fresh    bool // prefer empty blocks to holes; a mutator, only while the heap can afford them
	Zero     bool // zero each hole on entering it, which also brings it into the cache
	// Walkable, with Zero, also zeroes the start of each hole that it may never enter. Each
	// hole then holds objects end to end up to a zero word, as [Immix.Tenure] needs.
	Walkable bool
}

func (s Strategy) nursery() bool { return s.Fresh && s.Borrower == block.Mutator }

// A Bump allocates through the holes of one block, and on into the blocks that
// follow if it can get them.
type Bump struct {
	Next raw.Addr
	// Limit is read and written atomically, so that another thread can zero it
	// and send the owner down its slow path.
	Limit uintptr

	block    block.Block
	holes    block.LineSet // not yet entered
	dirty    bool          // the holes, as they came, may hold something other than zeros
	unmarked raw.Addr      // a collector's copies from here to Next have no marks yet
}

func (b *Bump) fits(size int) bool {
	return uintptr(b.Next)+uintptr(size) <= atomic.LoadUintptr(&b.Limit)
}

// Try returns size bytes of the current hole, or zero.
func (b *Bump) Try(size int) raw.Addr {
	if !b.fits(size) {
		return 0
	}
	b.Next += raw.Addr(size)
	return b.Next - raw.Addr(size)
}

// Dirty reports whether what was just allocated has to be zeroed, under a strategy
// that does not.
func (b *Bump) Dirty() bool { return b.dirty }

// MarkCopies marks what a collector has allocated. Copies lie end to end, so this
// is far cheaper than marking each.
func (b *Bump) MarkCopies() {
	if b.unmarked != 0 {
		block.Mark(b.unmarked, int(b.Next-b.unmarked))
		b.unmarked = b.Next
	}
}

// nextHole moves on to a hole of the current block that fits size bytes.
func (b *Bump) nextHole(size int, how Strategy) bool {
	if size > block.Size {
		return false
	}
	begin, end := b.holes.TakeHole(linesFor(size))
	if begin < end {
		b.enter(b.block.Line(begin), b.block.Line(end), how)
	}
	return begin < end
}

func (b *Bump) enter(begin, end raw.Addr, how Strategy) {
	b.MarkCopies()
	if b.Next = begin; how.Borrower != block.Mutator {
		b.unmarked = begin
	}
	b.extend(begin, end, how)
}

// extend adds memory that starts at the limit.
func (b *Bump) extend(begin, end raw.Addr, how Strategy) {
	if how.Zero && b.dirty {
		begin.Zero(int(end - begin))
	}
	// With the load in fits, this also keeps the zeros ahead of any store that
	// shows the marker an object here.
	atomic.StoreUintptr(&b.Limit, uintptr(end))
}

// atEdge reports whether the current hole runs up to the end of its block.
func (b *Bump) atEdge() bool {
	return b.block != 0 && raw.Addr(atomic.LoadUintptr(&b.Limit)) == b.block.End()
}

func linesFor(size int) int { return (size + block.LineSize - 1) / block.LineSize }

func blocksFor(size int) int { return (size + block.Size - 1) / block.Size }
