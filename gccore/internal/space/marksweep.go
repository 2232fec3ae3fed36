package space

import (
	"math/bits"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Size classes step by a word up to fineSizes, and by quarters of a power of
// two from there to raw.MaxSmall.
const (
	fineSizes   = 128
	fineClasses = fineSizes / raw.WordSize
	classes     = fineClasses + 4*5
)

func classOf(size int) int {
	if size <= fineSizes {
		return size/raw.WordSize - 1
	}
	power := bits.Len(uint(size-1)) - 1
	return fineClasses + 4*(power-7) + (size-1)>>(power-2)&3
}

func cellSize(class int) int {
	if class < fineClasses {
		return (class + 1) * raw.WordSize
	}
	class -= fineClasses
	return (5 + class%4) * (fineSizes / 4) << (class / 4)
}

// MarkSweep divides each block into cells of one size, and never moves an
// object. A cell is free if it does not start with a header.
type MarkSweep struct {
	*block.Account

	mu       sync.Mutex
	blocks   []cellBlock
	partial  [classes][]cellBlock // those with free cells that no mutator has
	occupied int
}

type cellBlock struct {
	block.Block
	class, live int
}

// cells is the part of a block that a mutator has not searched yet.
type cells struct{ next, end, step raw.Addr }

// NewMarkSweep returns an empty mark-sweep space.
func NewMarkSweep(pool *block.Pool) *MarkSweep { return &MarkSweep{Account: pool.Open(false)} }

// Moves implements [Space].
func (*MarkSweep) Moves() Moves { return MovesNothing }

// Alloc returns a zeroed cell for a small object, or zero if a collection must come first.
func (s *MarkSweep) Alloc(b *Buffers, size int) raw.Addr {
	if b.cells == nil {
		b.cells = make([]cells, classes)
	}
	for {
		if o := b.tryCell(size); o != 0 {
			return o
		}
		class := classOf(size)
		next, ok := s.refill(class, b.cells[class].end == 0)
		if !ok {
			return 0
		}
		b.cells[class] = cells{next.Start(), next.End(), raw.Addr(cellSize(class))}
	}
}

// tryCell returns size zeroed bytes from a mark-sweep block that b already has,
// or zero. The size is that of a small object.
func (b *Buffers) tryCell(size int) raw.Addr {
	if b.cells == nil {
		return 0
	}
	c := &b.cells[classOf(size)]
	for ; c.next != 0 && c.next+c.step <= c.end; c.next += c.step {
		if o := c.next; o.Header().Layout() == 0 {
			c.next += c.step
			o.Zero(size)
			return o
		}
	}
	return 0
}

func (s *MarkSweep) refill(class int, first bool) (block.Block, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if list := &s.partial[class]; len(*list) > 0 {
		if !s.Spend(block.Size-(*list)[len(*list)-1].live, first) {
			return 0, false
		}
		return pop(list).Block, true
	}
	run, ok := s.Take(block.Loan{Borrower: block.Mutator, Blocks: 1, First: first})
	if !ok {
		return 0, false
	}
	if run.Dirty {
		run.Start().Zero(block.Size)
	}
	s.blocks = append(s.blocks, cellBlock{Block: run.Block, class: class})
	return run.Block, true
}

// Each implements [Space].
func (s *MarkSweep) Each(f func(raw.Addr)) {
	for _, b := range s.blocks {
		eachMarked(b.Block, 0, f)
	}
}

// Sweep implements [Space].
func (s *MarkSweep) Sweep() {
	for class := range s.partial {
		s.partial[class] = s.partial[class][:0]
	}
	kept := s.blocks[:0]
	s.occupied = 0
	for _, b := range s.blocks {
		if b.Marks().Empty() {
			s.Release(b.Block)
			continue
		}
		size := cellSize(b.class)
		if b.live = s.sweepCells(b.Block, size); b.live+size <= block.Size {
			s.partial[b.class] = append(s.partial[b.class], b)
		}
		*b.Marks() = block.Marks{}
		s.occupied += b.live
		kept = append(kept, b)
	}
	s.blocks = kept
}

func (s *MarkSweep) sweepCells(b block.Block, size int) (live int) {
	for o := b.Start(); o+raw.Addr(size) <= b.End(); o += raw.Addr(size) {
		switch {
		case block.Marked(o):
			live += size
		case s.Poisons():
			o.Poison(size)
		default:
			o.SetHeader(0)
		}
	}
	return live
}

// Occupied implements [Space].
func (s *MarkSweep) Occupied() int { return s.occupied }
