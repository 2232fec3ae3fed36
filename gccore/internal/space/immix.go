package space

import (
	"math/bits"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// holeClasses is how many values LineSet.HoleClass has for a block in use.
const holeClasses = 7

// Immix marks objects in place, reclaims memory by the line, and bumps through
// the holes. It moves objects when the plan asks and there is room, so any
// object can also stay where it is.
//
// A nursery collection keeps the line marks, and sweeps only the active blocks.
type Immix struct {
	pool *block.Pool

	// Each block is in exactly one list.
	mu         sync.Mutex
	active     []block.Block              // allocated into since the last sweep
	recyclable [holeClasses][]block.Block // by their longest hole
	full       []block.Block
	// Blocks that a nursery collection copied into and did not fill. The next one
	// goes on there, or each would leave a nearly empty block behind.
	targets []block.Block
	filling []block.Block // those that the running collection copies into

	lines int // marked, in all blocks
}

// NewImmix returns an empty Immix space.
func NewImmix(pool *block.Pool) *Immix { return &Immix{pool: pool} }

// Alloc implements [Small].
func (s *Immix) Alloc(b *Buffers, size int, apart bool) raw.Addr {
	return b.bump(size, apart, s.refill)
}

func (s *Immix) refill(size int, who block.Borrower) (grant, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := (size + block.LineSize - 1) / block.LineSize
	if who != block.Mutator {
		return s.refillCollector(lines, who)
	}
	// The tightest fit leaves the long holes to the objects that need them.
	for class := bits.Len(uint(lines - 1)); class < holeClasses; class++ {
		if list := &s.recyclable[class]; len(*list) > 0 {
			holes := last(*list).FreeLines()
			if !s.pool.Spend(holes.Len() * block.LineSize) {
				return grant{}, false
			}
			s.active = append(s.active, pop(list))
			return grant{last(s.active), holes, true}, true
		}
	}
	g, ok := freshBlock(s.pool, block.Immix, who)
	if ok {
		s.active = append(s.active, g.block)
	}
	return g, ok
}

func (s *Immix) refillCollector(lines int, who block.Borrower) (grant, bool) {
	if len(s.targets) > 0 {
		if holes := last(s.targets).FreeLines(); 1<<holes.HoleClass() >= lines {
			s.filling = append(s.filling, pop(&s.targets))
			return grant{block: last(s.filling), holes: holes}, true
		}
	}
	g, ok := freshBlock(s.pool, block.Immix, who)
	if ok {
		s.filling = append(s.filling, g.block)
	}
	return g, ok
}

// Prepare implements [Space].
func (s *Immix) Prepare(t *Trace) {
	if !t.Nursery {
		s.activateAll()
	}
	if s.chooseEvacuees(t) {
		t.Target = s
	}
	if t.Nursery {
		return
	}
	s.lines = 0
	for _, b := range s.active {
		b.ClearMarks()
		b.Info().Marked = 0
		b.Info().Live.Store(0)
	}
}

func (s *Immix) activateAll() {
	for _, b := range s.active {
		// For all that is known, its holes are full of live objects.
		info := b.Info()
		info.Live.Add(uint32(block.Lines-int(info.Marked)) * block.LineSize)
	}
	activate := func(list *[]block.Block) {
		s.active = append(s.active, *list...)
		*list = (*list)[:0]
	}
	activate(&s.full)
	activate(&s.targets)
	for class := range s.recyclable {
		activate(&s.recyclable[class])
	}
}

// TraceObject implements [Space].
func (*Immix) TraceObject(t *Trace, o raw.Addr, b *Buffers) (raw.Addr, bool) {
	return t.Visit(o, Evacuating(o, b))
}

// PostScanObject marks o's lines.
func (*Immix) PostScanObject(o raw.Addr) { block.MarkLines(o, o.Size()) }

// Sweep implements [Space].
func (s *Immix) Sweep(t *Trace) {
	for _, b := range s.active {
		s.sweepBlock(t, b, false)
	}
	for _, b := range s.filling {
		s.sweepBlock(t, b, t.Nursery)
	}
	s.active, s.filling = s.active[:0], s.filling[:0]
}

func (s *Immix) sweepBlock(t *Trace, b block.Block, target bool) {
	holes, info := b.FreeLines(), b.Info()
	marked := block.Lines - holes.Len()
	if marked == 0 {
		s.pool.Release(b, 1)
		return
	}
	gained := marked - int(info.Marked)
	s.lines += gained
	info.Marked, info.Evacuate = uint8(marked), false
	if !t.Census {
		info.Live.Add(uint32(gained * block.LineSize))
	}

	list := &s.full
	switch {
	case target && holes.Len() >= block.Lines/8:
		list = &s.targets
	case marked < block.Lines:
		list = &s.recyclable[holes.HoleClass()]
	}
	*list = append(*list, b)

	for t.Poison && holes.Len() > 0 {
		begin, end := holes.TakeHole(1)
		b.Line(begin).Poison((end - begin) * block.LineSize)
	}
}

// Occupied implements [Space].
func (s *Immix) Occupied() int { return s.lines * block.LineSize }

func last(list []block.Block) block.Block { return list[len(list)-1] }

func pop(list *[]block.Block) block.Block {
	b := last(*list)
	*list = (*list)[:len(*list)-1]
	return b
}
