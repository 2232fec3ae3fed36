package space

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

const (
	// sweepAhead is how many blocks an allocation sweeps in search of a hole.
	sweepAhead = 16
	// A mutator asks for as many extra blocks as it has had since the last collection, up to this. Busy mutators then seldom
	// meet at the locks.
	maxExtra = 7
)

// Immix is a mark-region space that has a free map in place of lines. It bumps through the holes
// between objects, and through empty blocks. An object may run across adjacent blocks, so no size
// up to [block.MaxRun] wastes much of one.
type Immix struct {
	*block.Account
	moves Moves

	// Each block is in exactly one list.
	mu      sync.Mutex
	active  []entry // allocated into since the last sweep, or holding young objects
	swept   lists
	unswept lists

	taken    int // bytes that are in no hole: old objects, and the gaps between them
	held     int // bytes of the holes in which young objects have stayed
	free     int // bytes in the holes of the swept blocks
	unusable int // see [Immix.Unusable]

	// Bytes that were marked, and in short holes, in the blocks swept since the last full collection.
	live, short int
	frugal      bool // short holes are used
}

// An entry is a block, and the bytes in it that no old object takes. Its free map is valid
// only if that is some of it, and not all.
type entry struct {
	block   block.Block
	free    int32
	nursery bool // a mutator that prefers empty blocks had it last
}

// lists sorts blocks by their longest hole, with two more lists after those.
type lists [block.HoleClasses + 2][]entry

const (
	// Mostly empty blocks in which young objects had to stay, as pinned ones do. They go on
	// serving as the nursery, or each such object could come to keep a whole block.
	nurseryBlocks = block.HoleClasses + iota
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
// at once, each with its own b, and a mutator with its affinity.
func (s *Immix) Alloc(b *Bump, size int, how Strategy, affinity *block.Affinity) raw.Addr {
	for {
		if o := b.TryHoles(size); o != 0 {
			return o
		}
		run, ok := s.take(b, size, how, affinity)
		if !ok {
			return 0
		}
		b.adopt(run, how) // zeroes, so it runs outside the lock
	}
}

// take returns empty blocks for b, or else a block that has holes, as a run of length zero.
func (s *Immix) take(b *Bump, size int, how Strategy, affinity *block.Affinity) (block.Run, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if how.nursery() && len(s.swept[nurseryBlocks]) > 0 {
		return s.takeFrom(nurseryBlocks, b, how)
	}
	if how.Fresh && (how.Borrower != block.Mutator || s.Roomy()) {
		if run, ok := s.takeFresh(b, size, how, affinity); ok || how.Borrower == block.Compactor {
			return run, ok
		}
	}
	if class, ok := s.findHoles(size); ok {
		// Young objects soon leave their holes again, so they may as well have the longest.
		for c := class; c < block.HoleClasses && how.nursery(); c++ {
			if len(s.swept[c]) > 0 {
				class = c
			}
		}
		if run, ok := s.takeFrom(class, b, how); ok {
			return run, true
		}
	}
	return s.takeFresh(b, size, how, affinity)
}

// findHoles returns the list whose holes fit most tightly, which leaves the long holes to the
// objects that need them.
func (s *Immix) findHoles(size int) (class int, ok bool) {
	least := block.ClassFor(size)
	for swept := 0; least < block.HoleClasses; swept++ {
		for class := least; class < block.HoleClasses; class++ {
			if len(s.swept[class]) > 0 {
				return class, true
			}
		}
		if size <= raw.MaxSmall && len(s.swept[nurseryBlocks]) > 0 {
			return nurseryBlocks, true
		}
		if swept == sweepAhead {
			return 0, false
		}
		if !s.sweepOne() {
			break
		}
	}
	if size <= raw.MaxSmall {
		s.unusable = s.free
	}
	return 0, false
}

func (s *Immix) takeFrom(class int, b *Bump, how Strategy) (block.Run, bool) {
	list := &s.swept[class]
	if how.Borrower == block.Mutator && !s.Spend(int((*list)[len(*list)-1].free), b.block == 0) {
		return block.Run{}, false
	}
	e := pop(list)
	e.block.SetAllOld(false)
	s.free -= int(e.free)
	e.nursery = how.nursery()
	s.active = append(s.active, e)
	return block.Run{Block: e.block}, true
}

// takeFresh borrows empty blocks. For an object of some size it asks for those that
// follow the current hole, so that the rest of the hole is not lost.
func (s *Immix) takeFresh(b *Bump, size int, how Strategy, affinity *block.Affinity) (block.Run, bool) {
	loan := block.Loan{Borrower: how.Borrower, Blocks: blocksFor(size), First: b.block == 0}
	if b.atEdge() && (size > Short || how.Borrower == block.Compactor) {
		loan.After, loan.BlocksAfter = b.block, blocksFor(size-int(b.block.End()-b.Next))
	}
	if how.nursery() {
		loan.Extra, loan.Affinity = min(b.fresh, maxExtra), affinity
	}
	run, ok := s.Take(loan)
	b.fresh += run.Blocks
	for i := range run.Blocks {
		s.active = append(s.active, entry{run.Block + block.Block(i*block.Size), block.Size, how.nursery()})
	}
	return run, ok
}

// SweepYoung reclaims what a nursery collection left unmarked. It looks only at the
// blocks that can hold young objects.
func (s *Immix) SweepYoung(fate Fate) {
	s.held = 0
	s.active = slices.DeleteFunc(s.active, func(e entry) (filed bool) {
		marks := e.block.Marks()
		switch empty := marks.Empty(); {
		case empty && e.free == block.Size:
			s.Release(e.block)
			return true
		case !empty && fate == Aged:
			s.held += int(e.free)
		default:
			s.refile(e)
			filed = true
		}
		if fate != PromotedMarked {
			*marks = block.Marks{}
		}
		return filed
	})
}

// refile takes what is marked out of a block's holes, which must leave something in it.
func (s *Immix) refile(e entry) {
	if e.free == block.Size {
		e.block.FreeAll()
	}
	holes := e.block.TrimHoles(s.frugal)
	s.file(e, holes.Free, holes.Class)
}

// file puts a block in the list for its new free map.
func (s *Immix) file(e entry, free, class int) {
	s.taken += int(e.free) - free
	switch {
	case free == block.Size:
		s.Release(e.block)
		return
	case free == 0:
		class = fullBlocks
	case e.nursery && free >= block.Size/2 && class >= block.ClassFor(raw.MaxSmall):
		class = nurseryBlocks
	}
	e.block.SetAllOld(true)
	s.free += free
	s.swept[class] = append(s.swept[class], entry{e.block, int32(free), e.nursery})
	if s.Poisons() && free > 0 {
		for begin, end := range e.block.Holes {
			begin.Poison(int(end - begin))
		}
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
	// Short holes scatter objects that were made together, which slows a program down. They are
	// worth that if the last sweep found many of them, or the heap over half full.
	room := s.Usage().Spare + s.Lent() - s.live
	s.frugal = s.short > s.live/4 || room < s.live
	s.swept, s.unswept = s.unswept, s.swept
	s.unswept[0] = append(s.unswept[0], s.active...)
	s.active, s.held, s.live, s.short, s.free = s.active[:0], 0, 0, 0, 0
}

// SweepSome sweeps up to n blocks, and reports whether the sweep is over.
func (s *Immix) SweepSome(n int) bool {
	for range n {
		if !s.sweepOne() {
			// Without some hope, the heap would never find out that its holes have become useful.
			s.unusable = min(s.unusable-s.unusable/32, s.free)
			return true
		}
	}
	return false
}

func (s *Immix) sweepOne() bool {
	for class := range s.unswept {
		if list := &s.unswept[class]; len(*list) > 0 {
			e := pop(list)
			s.sweep(e)
			return true
		}
	}
	return false
}

func (s *Immix) sweep(e entry) {
	marks := e.block.Marks()
	var holes block.HoleSummary
	if marks.Empty() {
		holes.Free = block.Size
	} else if !marks.Full() {
		e.block.FreeAll()
		holes = e.block.TrimHoles(s.frugal)
	}
	*marks = block.Marks{}
	s.live, s.short = s.live+block.Size-holes.Free-holes.Lost, s.short+holes.Short
	s.file(e, holes.Free, holes.Class)
}

// ClearMarks drops the marks of a marking that will not be finished.
func (s *Immix) ClearMarks() {
	all := s.all()
	defer trace.Free(s.Pool, all)
	for _, e := range all {
		*e.block.Marks() = block.Marks{}
	}
}

// all returns the blocks in an array to be freed. No sweep may be going on.
func (s *Immix) all() []entry {
	all := append(trace.Grow[entry](s.Pool, nil, s.Lent()/block.Size), s.active...)
	for _, list := range s.swept {
		all = append(all, list...)
	}
	return all
}

// byChunk sorts entries, and yields those of each chunk. Chunks come by number and not by address,
// or the heap's course would depend on where the system put them.
func byChunk(entries []entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.block.Number(), b.block.Number()) })
		first := 0
		for i, e := range entries {
			if i+1 == len(entries) || e.block^entries[i+1].block >= block.ChunkSize {
				if !yield(entries[first : i+1]) {
					return
				}
				first = i + 1
			}
		}
	}
}

// Each implements [Space].
func (s *Immix) Each(f func(raw.Addr)) {
	all := s.all()
	defer trace.Free(s.Pool, all)
	for chunk := range byChunk(all) {
		var next raw.Addr
		for _, e := range chunk {
			next = eachMarked(e.block, next, f)
		}
	}
}

// Occupied implements [Space].
func (s *Immix) Occupied() int { return s.taken + s.held }

// Held returns the part of Occupied that young objects keep from being reused.
func (s *Immix) Held() int { return s.held }

// Frugal reports whether the space is using its short holes. Only a pause changes that.
func (s *Immix) Frugal() bool { return s.frugal }

// Unusable estimates the external fragmentation: the bytes that were left in holes when a small
// object last fitted none. A program's holes keep their pattern, so it is likely to recur.
func (s *Immix) Unusable() int { return s.unusable }

// Waste returns the bytes that a compaction could give back, just after a Sweep: those in holes
// and in the metadata of chunks that are mostly empty, and the gaps that are too short for holes.
func (s *Immix) Waste() (holes, gaps int) {
	return s.Lent() - s.Occupied() + s.Usage().SurplusMetadata(), s.Occupied() - s.live
}

func pop[T any](list *[]T) T {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}
