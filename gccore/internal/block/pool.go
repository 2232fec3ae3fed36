package block

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// Unlimited stands for no limit, and leaves room to add to it.
const Unlimited = math.MaxInt / 4

// A Pool owns all the memory of one heap. It is safe for concurrent use.
//
// It keeps two bounds. The allowance is soft: mutators spend it, and when it is
// gone a collection is due. The limit is hard: no loan to a mutator takes
// committed memory and charges together past it.
type Pool struct {
	limit  int
	poison bool // fill what is freed, and reuse it late

	allowance atomic.Int64
	due       atomic.Bool // a collection is, whatever the allowance

	dying          atomic.Int64
	lendsDyingRoom atomic.Bool

	mu       sync.Mutex
	memory   memory
	accounts []*Account
	charged  int
	garbage  goGarbage
	spent    int   // of the allowance, on charges
	mutators int   // that share the allowance
	target   int   // the footprint that the pacer aims at
	refusal  error // of the system, if that is why the last loan failed
	salt     uint32

	trimmed, kept int // by the last Trim
}

var owners atomic.Uint64

// NewPool returns a pool that has no memory yet. A limit of zero means none.
func NewPool(limit int, poison bool) *Pool {
	p := &Pool{poison: poison}
	p.memory.owner, p.memory.pageBlocks = Owner(owners.Add(1)), max(1, vmem.PageSize/Size)
	p.memory.grew = p.grew
	p.SetLimit(limit)
	if limit != 0 {
		p.garbage = inheritGoGarbage()
	}
	return p
}

// SetLimit changes the limit, to one that is not below what is in use. The world must be stopped.
func (p *Pool) SetLimit(limit int) {
	if limit == 0 || limit > Unlimited {
		limit = Unlimited
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// Compaction needs addresses for a second copy of the heap.
	p.limit, p.memory.expected = limit, 2*limit
	p.memory.trim(p.room())
	p.grew()
}

// Owner returns what [OwnerOf] gives for the pool's objects.
func (p *Pool) Owner() Owner { return p.memory.owner }

// Poisons reports whether freed memory is to be overwritten.
func (p *Pool) Poisons() bool { return p.poison }

// Contains reports whether a lies in the pool's address space. It takes no lock.
func (p *Pool) Contains(a raw.Addr) bool {
	return p.memory.regions.contains(a, (*regions).listed)
}

// graceFor lets the first loan for each of a mutator's buffers overdraw the allowance. A tiny
// heap would otherwise collect whenever it turned from one kind of object to another.
func graceFor(first bool) int64 {
	if first {
		return 40 * Size
	}
	return 0
}

func (p *Pool) allowed(grace int64) bool { return p.allowance.Load()+grace > 0 && !p.due.Load() }

// Allowance returns what is left to spend. The last loan may overdraw it.
func (p *Pool) Allowance() int { return int(p.allowance.Load()) }

// Allow sets the allowance, how many mutators share it, and the footprint up to which [Pool.Roomy] holds.
func (p *Pool) Allow(bytes, mutators, target int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mutators, p.target, p.spent = mutators, target, 0
	p.allowance.Store(int64(bytes))
	p.due.Store(false)
}

// Hasten makes a collection due now.
func (p *Pool) Hasten() { p.due.Store(true) }

// Roomy reports whether the heap can afford fresh blocks while it has holes.
func (p *Pool) Roomy() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.memory.used+p.charged < p.target
}

// Refusal returns the system's error, if that is why the last loan failed.
func (p *Pool) Refusal() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(p.refusal, errLimit) {
		return nil
	}
	return p.refusal
}

// Usage is a snapshot of a pool, in bytes.
type Usage struct {
	Used        int // blocks on loan, and Metadata
	Metadata    int
	Committed   int // Used, and memory that is free but has not gone back
	Trimmed     int // what the last [Pool.Trim] gave back
	Grown       int // the rise in Committed since then
	Charged     int
	CopyReserve int // what mutators must leave for copying
	Spent       int // the part of the allowance that went on charges
	Spare       int // what they may still add, once nothing is dying
	Dying       int // see dying.go
}

// SurplusMetadata returns the part of Metadata that chunks would not need if they were half full.
func (u Usage) SurplusMetadata() int { return max(0, u.Metadata-(2*u.Used/ChunkSize+2)*metadataSize) }

// Usage returns the pool's current figures.
func (p *Pool) Usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	u := Usage{
		Used: p.memory.used, Metadata: p.memory.used, Committed: p.memory.committed,
		Trimmed: p.trimmed, Grown: max(0, p.memory.committed-p.kept),
		Charged: p.charged, CopyReserve: p.copyReserve(), Spent: p.spent, Dying: p.Dying(),
	}
	u.Spare = p.limit - u.Charged - u.Used - u.CopyReserve
	for _, a := range p.accounts {
		u.Metadata -= a.lent
	}
	return u
}

// Trim gives free blocks back to the system until at most keep bytes are committed.
func (p *Pool) Trim(keep int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.memory.committed
	p.memory.trim(min(keep, p.room()))
	p.trimmed, p.kept = before-p.memory.committed, p.memory.committed
	p.memory.epoch++
}

// Reset gives back all memory, and drops all accounts and charges.
func (p *Pool) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory.reset()
	// A little of what is still charged, such as a handler's reserve, stands for no memory.
	p.garbage.bytes += max(0, p.charged-p.garbageSlack())
	p.accounts, p.charged, p.refusal, p.trimmed, p.kept = nil, 0, nil, 0, 0
}
