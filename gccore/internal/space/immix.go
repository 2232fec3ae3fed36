package space

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

const (
	// holeClasses is how many values LineSet.HoleClass has for a block in use.
	holeClasses = 7
	// sweepAhead is how many blocks an allocation sweeps in search of a hole.
	sweepAhead = 16
)

// Immix reclaims memory by the line, and bumps through the holes. An object may
// run across adjacent blocks, so one of any size up to [block.MaxRun] wastes less
// than a line.
//
// Young and old objects may share a block, but never a line.
type Immix struct {
	*block.Account
	moves Moves

	// Each block is in exactly one list.
	mu      sync.Mutex
	active  []entry // allocated into since the last sweep, or holding young objects
	swept   lists
	unswept lists

	lines int // that old objects take, in all blocks
	held  int // lines of the holes in which young objects have stayed
	live  int // bytes marked, in the blocks swept since the last full collection
}

// An entry is a block and its free map: the lines that have no old object. It stays
// valid while the block's marks are being rebuilt.
type entry struct {
	block   block.Block
	holes   block.LineSet
	nursery bool // a mutator that prefers empty blocks had it last
}

// lists sorts blocks by their longest hole, with two more lists after those.
type lists [holeClasses + 2][]entry

const (
	// Mostly empty blocks in which young objects had to stay, as pinned ones do. They go on
	// serving as the nursery, or each such object could come to keep a whole block.
	nurseryBlocks = holeClasses + iota
	fullBlocks
)

// NewImmix returns an empty space. If it moves all its objects, it is a semispace,
// and mutators leave room for the copies.
func NewImmix(pool *block.Pool, moves Moves) *Immix {
	return &Immix{Account: pool.Open(moves == MovesAll), moves: moves}
}

// Moves implements [Space].
func (s *Immix) Moves() Moves { return s.moves }

// Alloc returns size bytes, or zero if a collection must come first. Threads call it
// at once, each with its own b.
func (s *Immix) Alloc(b *Bump, size int, how Strategy) raw.Addr {
	for {
		if o := b.Try(size); o != 0 {
			return o
		}
		if !b.nextHole(size, how) && !s.refill(b, size, how) {
			return 0
		}
	}
}

func (s *Immix) refill(b *Bump, size int, how Strategy) bool {
	run, ok := s.take(b, size, how)
	if run.Blocks > 0 {
		b.adopt(run, how) // zeroes, so it runs outside the lock
	}
	return ok
}

// take gives b the holes of a block, or returns empty blocks for it.
func (s *Immix) take(b *Bump, size int, how Strategy) (block.Run, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if how.nursery() && len(s.swept[nurseryBlocks]) > 0 {
		return block.Run{}, s.takeFrom(nurseryBlocks, b, how)
	}
	if how.Fresh && (how.Borrower != block.Mutator || s.Roomy()) {
		if run, ok := s.takeFresh(b, size, how); ok || how.Borrower == block.Compactor {
			return run, ok
		}
	}
	if class, ok := s.findHoles(size); ok && s.takeFrom(class, b, how) {
		return block.Run{}, true
	}
	return s.takeFresh(b, size, how)
}

// findHoles returns the list whose holes fit most tightly, which leaves the long holes to the
// objects that need them.
func (s *Immix) findHoles(size int) (class int, ok bool) {
	least := bits.Len(uint(linesFor(size) - 1))
	for swept := 0; least < holeClasses; swept++ {
		for class := least; class < holeClasses; class++ {
			if len(s.swept[class]) > 0 {
				return class, true
			}
		}
		if size <= raw.MaxSmall && len(s.swept[nurseryBlocks]) > 0 {
			return nurseryBlocks, true
		}
		if swept == sweepAhead || !s.sweepOne() {
			break
		}
	}
	return 0, false
}

func (s *Immix) takeFrom(class int, b *Bump, how Strategy) bool {
	list := &s.swept[class]
	if how.Borrower == block.Mutator && !s.Spend((*list)[len(*list)-1].holes.Len()*block.LineSize, b.block == 0) {
		return false
	}
	e := pop(list)
	e.nursery = how.nursery()
	s.active = append(s.active, e)
	b.block, b.holes, b.dirty = e.block, e.holes, true
	for how.Walkable && e.holes != (block.LineSet{}) {
		begin, _ := e.holes.TakeHole(1)
		e.block.Line(begin).SetHeader(0)
	}
	return true
}

// takeFresh borrows empty blocks. For an object of some size it asks for those that
// follow the current hole, so that the rest of the hole is not lost.
func (s *Immix) takeFresh(b *Bump, size int, how Strategy) (block.Run, bool) {
	loan := block.Loan{Borrower: how.Borrower, Blocks: blocksFor(size), First: b.block == 0}
	if b.atEdge() && (size > block.LineSize || how.Borrower == block.Compactor) {
		loan.After, loan.BlocksAfter = b.block, blocksFor(size-int(b.block.End()-b.Next))
	}
	run, ok := s.Take(loan)
	for i := range run.Blocks {
		s.active = append(s.active, entry{run.Block + block.Block(i*block.Size), block.AllLines(), how.nursery()})
	}
	return run, ok
}

func (b *Bump) adopt(run block.Run, how Strategy) {
	begin, adjacent := run.Line(0), b.atEdge() && b.block.End() == run.Line(0)
	b.block, b.holes = run.Block+block.Block((run.Blocks-1)*block.Size), block.LineSet{}
	if adjacent {
		b.dirty = run.Dirty || b.dirty && !how.Zero
		b.extend(begin, b.block.End(), how)
	} else {
		b.dirty = run.Dirty
		b.enter(begin, b.block.End(), how)
	}
}

// SweepYoung reclaims what a nursery collection left unmarked. It looks only at the
// blocks that can hold young objects.
func (s *Immix) SweepYoung(fate Fate) {
	s.held = 0
	s.active = slices.DeleteFunc(s.active, func(e entry) bool {
		holes := e.holes
		if marks := e.block.Marks(); !marks.Empty() {
			if holes = holes.And(marks.FreeLines()); fate != PromotedMarked {
				*marks = block.Marks{}
			}
		}
		if fate == Aged && holes != e.holes {
			s.held += e.holes.Len()
			return false
		}
		s.file(e, holes)
		return true
	})
}

// file gives a block its new free map, and puts it in the list for that.
func (s *Immix) file(e entry, holes block.LineSet) {
	s.lines += e.holes.Len() - holes.Len()
	class := fullBlocks
	switch {
	case holes == block.AllLines():
		s.Release(e.block)
		return
	case holes != block.LineSet{}:
		if class = holes.HoleClass(); e.nursery && holes.Len() >= block.Lines/2 && block.LineSize<<class >= raw.MaxSmall {
			class = nurseryBlocks
		}
	}
	s.swept[class] = append(s.swept[class], entry{e.block, holes, e.nursery})
	for s.Poisons() && holes.Len() > 0 {
		begin, end := holes.TakeHole(1)
		e.block.Line(begin).Poison((end - begin) * block.LineSize)
	}
}

// Sweep implements [Space].
func (s *Immix) Sweep() {
	s.StartSweep()
	s.SweepSome(block.Unlimited)
}

// StartSweep begins a lazy sweep, in a time that does not depend on the space's size.
// Blocks are then swept as allocation needs them, or by [Immix.SweepSome].
func (s *Immix) StartSweep() {
	s.swept, s.unswept = s.unswept, s.swept
	s.unswept[0] = append(s.unswept[0], s.active...)
	s.active, s.held, s.live = s.active[:0], 0, 0
}

// SweepSome sweeps up to n blocks, and reports whether the sweep is over.
func (s *Immix) SweepSome(n int) bool {
	for range n {
		if !s.sweepOne() {
			return true
		}
	}
	return false
}

func (s *Immix) sweepOne() bool {
	for class := range s.unswept {
		if list := &s.unswept[class]; len(*list) > 0 {
			e := pop(list)
			marks := e.block.Marks()
			holes := marks.FreeLines()
			s.live += marks.Bytes()
			*marks = block.Marks{}
			s.file(e, holes)
			return true
		}
	}
	return false
}

// ClearMarks drops the marks of a marking that will not be finished.
func (s *Immix) ClearMarks() {
	all := s.all()
	defer trace.Free(s.Pool, all)
	for _, e := range all {
		*e.block.Marks() = block.Marks{}
	}
}

// all returns the blocks in the order of their addresses, in an array to be freed. No
// sweep may be going on.
func (s *Immix) all() []entry {
	all := append(trace.Grow[entry](s.Pool, nil, s.Lent()/block.Size), s.active...)
	for _, list := range s.swept {
		all = append(all, list...)
	}
	return sorted(all)
}

func sorted(entries []entry) []entry {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.block, b.block) })
	return entries
}

// Each implements [Space].
func (s *Immix) Each(f func(raw.Addr)) {
	var next raw.Addr
	all := s.all()
	defer trace.Free(s.Pool, all)
	for _, e := range all {
		next = eachMarked(e.block, next, f)
	}
}

// Occupied implements [Space].
func (s *Immix) Occupied() int { return (s.lines + s.held) * block.LineSize }

// Held returns the part of Occupied that young objects keep from being reused.
func (s *Immix) Held() int { return s.held * block.LineSize }

// Waste returns the bytes that a compaction could give back, just after a Sweep: those
// in holes, and the gaps between the objects of a line.
func (s *Immix) Waste() (holes, gaps int) { return s.Lent() - s.Occupied(), s.Occupied() - s.live }

func pop[T any](list *[]T) T {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}
