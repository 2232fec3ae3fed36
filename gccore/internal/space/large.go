package space

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Large gives each object a run of blocks, and never moves one.
//
// After each object comes a bit for each slot, so that the write barrier can
// remember single slots, each once, instead of the whole object.
type Large struct {
	inPlace
	pool *block.Pool

	mu       sync.Mutex
	runs     []block.Run
	old      int // runs[:old] have survived a collection
	occupied int // by those runs
	survived int // the bytes of their objects
}

// NewLarge returns an empty large-object space.
func NewLarge(pool *block.Pool) *Large { return &Large{pool: pool} }

// Alloc returns a new object, or zero if a collection must come first.
func (s *Large) Alloc(h raw.Header, slots, bytes int) raw.Addr {
	size := raw.LargePrefix + raw.ObjectSize(slots, bytes) + (slots+63)/64*raw.WordSize
	run, ok := s.pool.Take(block.Large, (size+block.Size-1)/block.Size, block.Mutator)
	if !ok {
		return 0
	}
	if run.Dirty {
		run.Line(0).Zero(size)
	}
	o := objectIn(run)
	o.SetLarge(h, slots, bytes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, run)
	return o
}

func objectIn(run block.Run) raw.Addr { return run.Line(0) + raw.LargePrefix }

// Prepare implements [Space].
func (s *Large) Prepare(t *Trace) {
	if !t.Nursery {
		s.old, s.occupied, s.survived = 0, 0, 0
	}
}

// PostScanObject implements [Space].
func (*Large) PostScanObject(raw.Addr) {}

// Sweep implements [Space].
func (s *Large) Sweep(t *Trace) {
	kept := s.runs[:s.old]
	for _, run := range s.runs[s.old:] {
		if _, reached := t.Locate(objectIn(run)); reached {
			kept = append(kept, run)
			s.occupied += run.Blocks * block.Size
			s.survived += objectIn(run).Size()
		} else {
			s.pool.Release(run.Block, run.Blocks)
		}
	}
	s.runs, s.old = kept, len(kept)
}

// Occupied implements [Space].
func (s *Large) Occupied() int { return s.occupied }

// Survived returns the bytes of the objects that the last sweep kept.
func (s *Large) Survived() int { return s.survived }

// Each calls f for every object.
func (s *Large) Each(f func(raw.Addr)) {
	for _, run := range s.runs {
		f(objectIn(run))
	}
}

// A LargeSlot is one slot of a large object.
type LargeSlot struct {
	Object raw.Addr
	Index  int
}

func (s LargeSlot) bit() (*atomic.Uint64, uint64) {
	return raw.At[atomic.Uint64](s.Object + raw.Addr(s.Object.Size()+s.Index/64*raw.WordSize)), 1 << (s.Index % 64)
}

// Remembered reports whether the slot's bit is set.
func (s LargeSlot) Remembered() bool {
	word, bit := s.bit()
	return word.Load()&bit != 0
}

// Remember sets the slot's bit, and reports whether it is the first in its group of
// 64. Where writes are dense it sets the whole group, which spares the rest their
// atomic operation.
func (s LargeSlot) Remember() (first bool) {
	const dense = 8
	word, bit := s.bit()
	switch set := word.Load(); {
	case set&bit != 0:
		return false
	case bits.OnesCount64(set) >= dense:
		bit = math.MaxUint64
	}
	return word.Or(bit) == 0
}

// Forget clears the bits of the slot's group, and yields each row of slots that had
// them set. The world must be stopped.
func (s LargeSlot) Forget(row func(first raw.Addr, n int)) {
	word, _ := s.bit()
	for set := word.Swap(0); set != 0; set &= set + set&-set {
		skipped := bits.TrailingZeros64(set)
		first := s.Index&^63 + skipped
		row(s.Object.Slot(first), min(bits.TrailingZeros64(^(set>>skipped)), s.Object.Slots()-first))
	}
}
