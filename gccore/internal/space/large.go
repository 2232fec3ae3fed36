package space

import (
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Large holds the objects that do not fit in a chunk. Each has a region of its own,
// and never moves.
type Large struct {
	*block.Account

	mu   sync.Mutex
	runs []block.Run
	old  int // runs[:old] hold old objects
}

// NewLarge returns an empty large-object space.
func NewLarge(pool *block.Pool) *Large { return &Large{Account: pool.Open(false)} }

// Moves implements [Space].
func (*Large) Moves() Moves { return MovesNothing }

// Alloc returns size bytes and whether they have yet to be zeroed, or zero if a collection
// must come first.
func (s *Large) Alloc(size int) (start raw.Addr, dirty bool) {
	run, ok := s.Take(block.Loan{Borrower: block.Mutator, Blocks: blocksFor(size)})
	if !ok {
		return 0, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, run)
	return run.Start(), run.Dirty
}

func objectIn(run block.Run) raw.Addr { return run.Start() + raw.WidePrefix }

// Sweep implements [Space].
func (s *Large) Sweep() {
	s.old = 0
	s.SweepYoung(Promoted)
}

// SweepYoung reclaims what a nursery collection left unmarked.
func (s *Large) SweepYoung(fate Fate) {
	kept := slices.DeleteFunc(s.runs[s.old:], func(run block.Run) bool {
		dead := !block.Marked(objectIn(run))
		if dead {
			s.ReleaseRegion(run)
		} else if fate != PromotedMarked {
			block.Unmark(objectIn(run), raw.WordSize)
		}
		return dead
	})
	if s.runs = s.runs[:s.old+len(kept)]; fate != Aged {
		s.old = len(s.runs)
	}
}

// ClearMarks drops the marks of a marking that will not be finished.
func (s *Large) ClearMarks() {
	s.EachAllocated(func(o raw.Addr) { block.Unmark(o, raw.WordSize) })
}

// Each implements [Space].
func (s *Large) Each(f func(raw.Addr)) {
	s.EachAllocated(func(o raw.Addr) {
		if block.Marked(o) {
			f(o)
		}
	})
}

// EachAllocated calls f for every object that has not been swept.
func (s *Large) EachAllocated(f func(raw.Addr)) {
	for _, run := range s.runs {
		f(objectIn(run))
	}
}

// Occupied implements [Space].
func (s *Large) Occupied() int { return s.Lent() }
