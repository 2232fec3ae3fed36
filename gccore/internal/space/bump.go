package space

import (
	"math/bits"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Buffers is the memory that one mutator allocates from without a lock. Spaces keep
// track of the blocks, so a collection simply forgets what Buffers holds.
type Buffers struct {
	Small Bump // always zeroed ahead, for the inlined fast path
	// apart takes objects that would waste the rest of a short hole, and strings and the
	// like, which would thin out the linked objects that programs chase through. It is most
	// of a mutator's size, so it is made on first use.
	apart *Bumps
	Wide  Bump    // not zeroed ahead
	Fixed Bump    // immortal objects; not zeroed ahead
	cells []cells // by size class, for MarkSweep

	Affinity block.Affinity
}

// Short is the size of the largest object that may move a bump on from a hole that smaller
// objects could still fill.
const Short = 64

// Apart returns the bumps for objects that are kept apart.
func (b *Buffers) Apart() *Bumps {
	if b.apart == nil {
		b.apart = new(Bumps)
	}
	return b.apart
}

// For returns the bump for a small object.
func (b *Buffers) For(size int, text bool) *Bump {
	if text || size > Short && b.Small.block != 0 && !b.Small.Has(size) {
		return b.Apart().For(size)
	}
	return &b.Small
}

// TryElsewhere is for a small object that does not fit the hole that its bump is in. It returns
// other memory that the buffers hold, or zero.
func (b *Buffers) TryElsewhere(bump *Bump, size int) (o raw.Addr, dirty bool) {
	if o = bump.TryHoles(size); o != 0 {
		return o, bump.Dirty()
	}
	return b.tryCell(size), false
}

// InUse reports whether the buffers hold any memory.
func (b *Buffers) InUse() bool {
	return b.Small.block|b.Wide.block|b.Fixed.block != 0 || b.apart != nil && *b.apart != Bumps{} || b.cells != nil
}

// Abandon sends the owner's next allocation to the pool.
func (b *Buffers) Abandon() {
	for _, bump := range [...]*Bump{&b.Small, &b.Wide, &b.Fixed} {
		bump.Next, bump.end, bump.holes = 0, 0, 0
		bump.Interrupt()
	}
	b.clearApart()
	clear(b.cells)
}

// Retire empties the buffers, with the world stopped.
func (b *Buffers) Retire() {
	b.clearApart()
	b.Affinity.Renew()
	*b = Buffers{apart: b.apart, Affinity: b.Affinity}
}

func (b *Buffers) clearApart() {
	if b.apart != nil {
		*b.apart = Bumps{}
	}
}

// Bumps is one bump, or one for each power of two of a small object's size.
type Bumps struct {
	// BySize suits a heap with many holes. A single bump would split the long ones for short
	// objects, and pass over the short ones for long objects.
	BySize bool
	all    [5]Bump
}

// For returns the bump for a size.
func (b *Bumps) For(size int) *Bump {
	if !b.BySize {
		return &b.all[0]
	}
	return &b.all[min(bits.Len(uint(size-1)/Short), len(b.all)-1)]
}

// MarkCopies is [Bump.MarkCopies] for each.
func (b *Bumps) MarkCopies() {
	for i := range b.all {
		b.all[i].MarkCopies()
	}
}

// A Strategy says where a [Bump] looks for memory, and how it prepares it.
type Strategy struct {
	Borrower block.Borrower
	Fresh    bool // prefer empty blocks to holes; a mutator, only while the heap can afford them
	// Zero zeroes a block's holes on taking it, which also brings them into the cache. Each then
	// holds objects end to end up to a zero word, as [Immix.Pretenure] needs in order to scan them.
	Zero bool
	// Occupy takes each hole off the free map on entering it, for a Pretenure that does not scan.
	Occupy bool
}

func (s Strategy) nursery() bool { return s.Fresh && s.Borrower == block.Mutator }

// A Bump allocates through the holes of one block, and on into the blocks that
// follow if it can get them.
type Bump struct {
	Next raw.Addr
	// Limit is end, or zero after an Interrupt. A mutator's is read and written atomically.
	Limit uintptr

	end      raw.Addr // of the current hole
	block    block.Block
	fresh    int      // how many empty blocks it has had
	how      Strategy // by which it was taken
	dirty    bool     // the holes, as they came, may hold something other than zeros
	holes    raw.Addr // where to look for its next hole, or zero
	unmarked raw.Addr // a collector's copies from here to Next have no marks yet
}

func (b *Bump) fits(size int) bool {
	return uintptr(b.Next)+uintptr(size) <= atomic.LoadUintptr(&b.Limit)
}

// Has reports whether size bytes are left in the current hole, whatever the limit.
func (b *Bump) Has(size int) bool { return b.Next+raw.Addr(size) <= b.end }

// Interrupt makes Try fail until TryHoles is called, and so sends the owner down its slow path.
// Any thread may call it.
func (b *Bump) Interrupt() { atomic.StoreUintptr(&b.Limit, 0) }

// Try returns size bytes of the current hole, or zero.
func (b *Bump) Try(size int) raw.Addr {
	if !b.fits(size) {
		return 0
	}
	b.Next += raw.Addr(size)
	return b.Next - raw.Addr(size)
}

// Dirty reports whether what was just allocated has yet to be zeroed.
func (b *Bump) Dirty() bool { return b.dirty && !b.how.Zero }

// TryHoles is [Bump.Try], and moves on through the holes of the current block.
func (b *Bump) TryHoles(size int) raw.Addr {
	if !b.Has(size) {
		if b.holes == 0 {
			return 0
		}
		begin, end := b.block.NextHole(b.holes, size)
		if begin == end {
			b.holes = 0
			return 0
		}
		if b.holes = end; b.how.Occupy {
			block.Occupy(begin, int(end-begin))
		}
		b.enter(begin, end)
	}
	if !b.fits(size) { // it was interrupted; the load also orders the zeroing, as enter says
		atomic.StoreUintptr(&b.Limit, uintptr(b.end))
	}
	b.Next += raw.Addr(size)
	return b.Next - raw.Addr(size)
}

// MarkCopies marks what a collector has allocated. Copies lie end to end, so this
// is far cheaper than marking each.
func (b *Bump) MarkCopies() {
	if b.unmarked != 0 && b.unmarked < b.Next {
		// Unless it prefers empty blocks, this is a nursery collection. The other objects of the
		// block are then old and get no marks, and any worker that marks a copy sets bits that
		// this sets anyway. So no atomic operation is needed.
		block.Mark(b.unmarked, int(b.Next-b.unmarked), b.how.Fresh)
		b.unmarked = b.Next
	}
}

// adopt moves on to empty blocks, or if the run has none, to the holes of its block.
func (b *Bump) adopt(run block.Run, how Strategy) {
	b.MarkCopies()
	begin, adjacent := run.Start(), b.atEdge() && b.block.End() == run.Start()
	if b.how = how; run.Blocks == 0 {
		b.block, b.holes, b.dirty = run.Block, begin, true
		if how.Zero {
			for begin, end := range run.Holes {
				begin.Zero(int(end - begin))
			}
		}
		return
	}
	if run.Dirty && how.Zero {
		begin.Zero(run.Blocks * block.Size)
	}
	b.block, b.holes = run.Block+block.Block((run.Blocks-1)*block.Size), 0
	if b.dirty = run.Dirty || adjacent && b.dirty; adjacent {
		begin = b.Next
	}
	b.enter(begin, b.block.End())
}

func (b *Bump) enter(begin, end raw.Addr) {
	if b.end = end; b.how.Borrower != block.Mutator {
		b.MarkCopies()
		b.Next, b.Limit, b.unmarked = begin, uintptr(end), begin
		return
	}
	// The marker must not see what was here before it was zeroed. On a weakly ordered processor,
	// this store and the load in fits keep the zeros ahead of any store of a new object's address.
	b.Next = begin
	atomic.StoreUintptr(&b.Limit, uintptr(end))
}

// atEdge reports whether the current hole runs up to the end of its block.
func (b *Bump) atEdge() bool { return b.block != 0 && b.end == b.block.End() }

func blocksFor(size int) int { return (size + block.Size - 1) / block.Size }
