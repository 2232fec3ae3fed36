package block

import (
	"math"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
)

// A Pool owns all the memory of one heap. It is safe for concurrent use.
//
// It keeps two bounds. The allowance is soft: mutators spend it, and when it is
// gone a collection is due. The limit is hard: committed memory and charges
// together never pass it, and mutators also leave a reserve for copying.
type Pool struct {
	limit    int
	headroom int  // the fixed part of the reserve
	poison   bool // fill what is freed, and reuse it late

	allowance atomic.Int64

	mu      sync.Mutex
	memory  memory
	lent    [Kinds]int // bytes
	charged int
	salt    uint32
}

// NewPool returns a pool that has no memory yet. A limit of zero means none.
func NewPool(limit, headroom int, poison bool) *Pool {
	if limit == 0 {
		limit = math.MaxInt / 2
	}
	return &Pool{limit: limit, headroom: headroom, poison: poison}
}

// A Run is a row of blocks on loan. Only the first has an [Info].
type Run struct {
	Block
	Blocks int
	Dirty  bool // it may hold something other than zeros
}

// A Borrower says how close to the limit a loan may go.
type Borrower uint8

// The borrowers.
const (
	Mutator          Borrower = iota // spends the allowance, and leaves the reserve
	NurseryCollector                 // leaves the reserve, which defragmenting must find whole
	FullCollector
)

// reserve includes a twin for each block of a copying space.
func (p *Pool) reserve() int { return p.headroom + p.lent[Copy] }

// Take lends n adjacent blocks, if the bounds allow.
func (p *Pool) Take(kind Kind, n int, who Borrower) (Run, bool) {
	if who == Mutator && p.allowance.Load() <= 0 {
		return Run{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	room, reserve := p.limit-p.charged, p.reserve()
	switch {
	case who == FullCollector:
		reserve = 0
	case kind == Copy:
		reserve += n * Size
	}
	run, ok := p.memory.take(n, room-reserve, room)
	if !ok {
		return Run{}, false
	}
	if who == Mutator {
		p.allowance.Add(int64(-n * Size))
	}
	p.lent[kind] += n * Size
	p.salt++
	*run.Info() = Info{Kind: kind, Salt: p.salt}
	run.ClearMarks()
	return run, true
}

// Release takes back n blocks that were lent together.
func (p *Pool) Release(b Block, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent[b.Info().Kind] -= n * Size
	if p.poison && n < perChunk {
		raw.Addr(b).Poison(n * Size)
	}
	p.memory.release(b, n, p.poison)
}

// Spend draws on the allowance for memory that a space reuses. It reports false
// if a collection must come first.
func (p *Pool) Spend(bytes int) bool {
	if p.allowance.Load() <= 0 {
		return false
	}
	p.allowance.Add(int64(-bytes))
	return true
}

// Allowance returns what is left to spend. The last loan may overdraw it.
func (p *Pool) Allowance() int { return int(p.allowance.Load()) }

// Allow sets the allowance.
func (p *Pool) Allow(bytes int) { p.allowance.Store(int64(bytes)) }

// TryCharge counts memory held elsewhere against both bounds, or reports that a
// collection must come first.
func (p *Pool) TryCharge(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.allowance.Load() <= 0 || bytes > p.limit-p.charged-p.reserve()-p.memory.used {
		return false
	}
	p.charge(bytes)
	return true
}

// Charge counts memory that is already taken, or with a negative size, memory
// that was charged and is now free.
func (p *Pool) Charge(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.charge(max(bytes, -p.charged))
}

func (p *Pool) charge(bytes int) {
	p.charged += bytes
	if bytes > 0 {
		p.allowance.Add(int64(-bytes))
		p.memory.trim(p.limit - p.charged)
	}
}

// Usage is a snapshot of a pool, in bytes.
type Usage struct {
	Used      int // blocks on loan, and their metadata
	Committed int // those, and free blocks that still have memory
	Charged   int
	Reserve   int // what mutators must leave
	Spare     int // what is left below the limit
}

// Usage returns the pool's current figures.
func (p *Pool) Usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Usage{p.memory.used, p.memory.committed, p.charged, p.reserve(), p.limit - p.charged - p.memory.used}
}

// Lent returns the bytes on loan to one space.
func (p *Pool) Lent(kind Kind) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lent[kind]
}

// Trim gives free blocks back to the system until at most keep bytes are committed.
func (p *Pool) Trim(keep int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory.trim(keep)
}

// Contains reports whether a lies in the pool's address space. It takes no lock.
func (p *Pool) Contains(a raw.Addr) bool { return p.memory.regions.contains(a) }

// Reset gives back all memory and drops all charges.
func (p *Pool) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory.reset()
	p.lent, p.charged = [Kinds]int{}, 0
}
