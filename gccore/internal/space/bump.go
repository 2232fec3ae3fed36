package space

import (
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Buffers is the memory that one thread allocates from without a lock. Spaces
// keep track of the blocks, so a collection retires Buffers by zeroing it.
type Buffers struct {
	Small Bump
	// Apart takes objects that would waste the rest of a small hole, and strings and
	// the like, which would thin out the linked objects that programs chase through.
	Apart     Bump
	cells     []cells        // by size class, for MarkSweep
	Owner     block.Borrower // memory for a collector's copies is not zeroed
	exhausted bool           // a copy found no room, so later ones do not ask
}

// A Bump allocates through the holes of one block.
type Bump struct {
	Next raw.Addr
	// Limit is read and written atomically, so that another thread can zero it
	// and send the owner down its slow path.
	Limit uintptr

	block block.Block
	holes block.LineSet // not yet entered
	dirty bool
}

// Try returns size bytes of the current hole, or zero.
func (b *Bump) Try(size int) raw.Addr {
	o := b.Next
	if uintptr(o)+uintptr(size) > atomic.LoadUintptr(&b.Limit) {
		return 0
	}
	b.Next += raw.Addr(size)
	return o
}

// alloc moves on to a hole that fits if the current one does not. Zeroing a
// hole just before its use also brings it into the cache.
func (b *Bump) alloc(size int) raw.Addr {
	if o := b.Try(size); o != 0 {
		return o
	}
	begin, end := b.holes.TakeHole((size + block.LineSize - 1) / block.LineSize)
	if begin == end {
		return 0
	}
	o := b.block.Line(begin)
	if b.dirty {
		o.Zero((end - begin) * block.LineSize)
	}
	b.Next = o + raw.Addr(size)
	atomic.StoreUintptr(&b.Limit, uintptr(b.block.Line(end)))
	return o
}

// A grant is a block with a hole for the object that asked for it.
type grant struct {
	block block.Block
	holes block.LineSet
	dirty bool
}

// bump allocates from b, and asks refill for a block when it has to.
func (b *Buffers) bump(size int, apart bool, refill func(size int, who block.Borrower) (grant, bool)) raw.Addr {
	from := &b.Apart
	if !apart {
		if o := b.Small.Try(size); o != 0 {
			return o
		}
		if size <= block.LineSize || b.Small.block == 0 || b.Owner != block.Mutator {
			from = &b.Small
		}
	}
	if o := from.alloc(size); o != 0 {
		return o
	}
	g, ok := refill(size, b.Owner)
	if !ok {
		return 0
	}
	from.block, from.holes, from.dirty = g.block, g.holes, g.dirty && b.Owner == block.Mutator
	return from.alloc(size)
}

// freshBlock borrows an empty block from the pool.
func freshBlock(pool *block.Pool, kind block.Kind, who block.Borrower) (grant, bool) {
	run, ok := pool.Take(kind, 1, who)
	return grant{run.Block, block.AllLines(), run.Dirty}, ok
}

// A blockList is the blocks of a space that fills each once, from end to end.
type blockList struct {
	pool   *block.Pool
	kind   block.Kind
	mu     sync.Mutex
	blocks []block.Block
}

func (l *blockList) Alloc(b *Buffers, size int, apart bool) raw.Addr {
	return b.bump(size, apart, l.refill)
}

func (l *blockList) Occupied() int { return len(l.blocks) * block.Size }

func (l *blockList) refill(_ int, who block.Borrower) (grant, bool) {
	g, ok := freshBlock(l.pool, l.kind, who)
	if ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.blocks = append(l.blocks, g.block)
	}
	return g, ok
}
