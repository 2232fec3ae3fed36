package space

import (
	"math/bits"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Size classes step by a word up to fineSizes, and by quarters of a power of
// two from there to MaxSmall.
const (
	fineSizes   = 128
	fineClasses = fineSizes / raw.WordSize
	classes     = fineClasses + 4*7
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
	inPlace
	pool *block.Pool

	mu       sync.Mutex
	blocks   []block.Block
	partial  [classes][]block.Block // those with free cells that no mutator has
	occupied int
}

// cells is the part of a block that a mutator has not searched yet.
type cells struct{ next, end, step raw.Addr }

// NewMarkSweep returns an empty mark-sweep space.
func NewMarkSweep(pool *block.Pool) *MarkSweep { return &MarkSweep{pool: pool} }

// Alloc implements [Small].
func (s *MarkSweep) Alloc(b *Buffers, size int, _ bool) raw.Addr {
	if b.cells == nil {
		b.cells = make([]cells, classes)
	}
	for {
		if o := b.TryCell(size); o != 0 {
			return o
		}
		class := classOf(size)
		next, ok := s.refill(class)
		if !ok {
			return 0
		}
		b.cells[class] = cells{next.Line(0), next.Line(block.Lines), raw.Addr(cellSize(class))}
	}
}

// TryCell returns size zeroed bytes from a mark-sweep block that b already has,
// or zero. The size is at most MaxSmall.
func (b *Buffers) TryCell(size int) raw.Addr {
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

func (s *MarkSweep) refill(class int) (block.Block, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if list := &s.partial[class]; len(*list) > 0 {
		if !s.pool.Spend(block.Size - int(last(*list).Info().Live.Load())) {
			return 0, false
		}
		return pop(list), true
	}
	run, ok := s.pool.Take(block.MarkSweep, 1, block.Mutator)
	if !ok {
		return 0, false
	}
	if run.Dirty {
		run.Line(0).Zero(block.Size)
	}
	run.Info().Class = uint8(class)
	s.blocks = append(s.blocks, run.Block)
	return run.Block, true
}

// Prepare implements [Space].
func (s *MarkSweep) Prepare(*Trace) {
	for _, b := range s.blocks {
		b.ClearMarks()
	}
}

// PostScanObject records that o's block is in use, so that the sweep can free
// the other blocks without reading them.
func (*MarkSweep) PostScanObject(o raw.Addr) { block.MarkLines(o, o.Size()) }

// Sweep implements [Space].
func (s *MarkSweep) Sweep(t *Trace) {
	for class := range s.partial {
		s.partial[class] = s.partial[class][:0]
	}
	kept := s.blocks[:0]
	s.occupied = 0
	for _, b := range s.blocks {
		if b.FreeLines() == block.AllLines() {
			s.pool.Release(b, 1)
			continue
		}
		info := b.Info()
		size := cellSize(int(info.Class))
		live := sweepCells(t, b, size)
		info.Live.Store(uint32(live))
		if live+size <= block.Size {
			s.partial[info.Class] = append(s.partial[info.Class], b)
		}
		s.occupied += live
		kept = append(kept, b)
	}
	s.blocks = kept
}

func sweepCells(t *Trace, b block.Block, size int) (live int) {
	for o := b.Line(0); o+raw.Addr(size) <= b.Line(block.Lines); o += raw.Addr(size) {
		switch {
		case o.Header()&raw.StateBits == t.Mark:
			live += size
		case t.Poison:
			o.Poison(size)
		default:
			o.SetHeader(0)
		}
	}
	return live
}

// Occupied implements [Space].
func (s *MarkSweep) Occupied() int { return s.occupied }
