package block

import "example.com/weft.git/gccore/internal/raw"

// MaxAccounts is the most that a pool can have.
const MaxAccounts = 8

// An Account is one space's access to a pool.
type Account struct {
	*Pool
	number uint8
	copied bool
	lent   int // bytes; guarded by the pool's lock
}

// Open adds an account. They are numbered from zero. If the space is to be copied
// whole, mutators leave as much again as it has borrowed.
func (p *Pool) Open(copied bool) *Account {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.accounts) == MaxAccounts {
		panic("gccore: the plan has too many spaces")
	}
	a := &Account{Pool: p, number: uint8(len(p.accounts)), copied: copied}
	p.accounts = append(p.accounts, a)
	return a
}

// Number returns what [SpaceOf] gives for the account's blocks.
func (a *Account) Number() uint8 { return a.number }

func (p *Pool) copyReserve() (bytes int) {
	for _, a := range p.accounts {
		if a.copied {
			bytes += a.lent
		}
	}
	return bytes + 2*bytes/MaxRun*metadataSize // the copies may need chunks of their own
}

// A Borrower says how close to the limit a loan may go.
type Borrower uint8

// The borrowers.
const (
	Mutator   Borrower = iota // spends the allowance, and leaves the copy reserve
	Collector                 // may reach the limit
	Compactor                 // may pass it a little, since it gives back as it goes
)

// A Loan asks for adjacent blocks.
type Loan struct {
	Borrower
	Blocks int
	Extra  int  // so many more would do too, if they come next and the bounds are far off
	First  bool // the buffer that it is for has had none since the last collection
	// If After is not zero, so many of the blocks that follow it would be better.
	After       Block
	BlocksAfter int
	Affinity    *Affinity // the borrower's, or nil
}

// A Run is a row of blocks on loan.
type Run struct {
	Block
	Blocks int
	Dirty  bool // it may hold something other than zeros
}

// MaxCompacted returns the size of the largest object that a compaction may move.
// It exists twice for a moment, so it has to be a small part of the limit.
func (p *Pool) MaxCompacted() int { return min(max(p.limit/32, 2*Size), MaxRun-2*MarkSpan) }

// Take lends blocks, if the bounds and the system allow.
func (a *Account) Take(l Loan) (Run, bool) {
	if l.Borrower == Mutator && !a.allowed(graceFor(l.First)) {
		return Run{}, false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.mutators <= 1 || l.Blocks > 1 { // for one mutator, first fit does as well, and packs the heap
		l.Affinity = nil
	}
	var run Run
	if run, a.refusal = a.place(l); a.refusal != nil {
		return Run{}, false
	}
	if l.Borrower == Mutator {
		a.allowance.Add(int64(-run.Blocks * Size))
	}
	if l.Affinity != nil {
		l.Affinity.note(run)
	}
	a.lent += run.Blocks * Size
	a.salt++
	d := describe(raw.Addr(run.Block))
	for i := run.Index(); i < min(run.Index()+run.Blocks, PerChunk); i++ {
		d.space[i], d.old[i], d.salt[i] = a.number, false, a.salt
	}
	return run, true
}

func (a *Account) place(l Loan) (Run, error) {
	m, room, gap := &a.memory, a.room(), l.Blocks
	most := bounds{room, room}
	switch l.Borrower {
	case Mutator:
		if most.used -= a.copyReserve(); a.copied {
			most.used -= l.Blocks * Size
		}
	case Compactor:
		// Beside the object in hand, there are the forwarding table and the metadata of
		// the chunks that are being emptied.
		room += a.MaxCompacted() + a.limit/32 + 2*metadataSize + 2*Size
		most = bounds{room, room}
		// Copies are packed across the edges of blocks, so they need long runs.
		gap = max(gap, min(PerChunk, m.expected/Size)/2-1)
	}
	if c, first := m.after(l.After, l.BlocksAfter); c != nil {
		return m.take(c, first, l.BlocksAfter, most)
	}
	switch {
	case m.used+l.Blocks*Size > most.used:
		return Run{}, errLimit
	case l.Blocks*Size > MaxRun:
		return m.takeRegion(l.Blocks, most)
	}
	var c *chunk
	var first int
	if l.Affinity != nil && m.used+Size+metadataSize <= most.used { // it may lead to an empty chunk
		c, first = l.Affinity.find(m)
	}
	if c == nil {
		var err error
		if c, first, err = m.find(gap); err != nil {
			return Run{}, err
		}
	}
	// A mutator may sit on its blocks while others need the allowance, and notices no overdraft until they are full.
	extra := min(l.Extra, c.freeFrom(first+l.Blocks), a.Allowance()/(2*max(a.mutators, 1)*Size), (most.used-m.used)/(64*Size))
	return m.take(c, first, l.Blocks+max(extra, 0), most)
}

// Spend draws on the allowance for memory that the space reuses. It reports false if a
// collection must come first, as it must once charges are too far past the limit, or eat
// into the room for copies. For first, see [Loan].
func (a *Account) Spend(bytes int, first bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	least := -a.overdraft()
	if a.copied {
		least = -Size
	}
	if a.refusal = nil; !a.allowed(graceFor(first)) || a.spare() < least {
		return false
	}
	a.allowance.Add(int64(-bytes))
	return true
}

// Release takes back one block of a chunk. It must have no marks.
func (a *Account) Release(b Block) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, mask := a.giveUp(b)
	a.memory.free(c, mask)
}

// Retire is Release for a block whose address must not be used again before
// [Pool.Recycle]. Its memory may go back to the system at once.
func (a *Account) Retire(b Block) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, mask := a.giveUp(b)
	c.retired |= mask
	a.memory.used -= Size
}

func (a *Account) giveUp(b Block) (*chunk, uint64) {
	c, mask := a.memory.chunkOf(b), runMask(b.Index(), 1)
	if a.lent -= Size; a.poison {
		raw.Addr(b).Poison(Size)
		c.resting |= mask
	}
	return c, mask
}

// Recycle frees the retired blocks.
func (p *Pool) Recycle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.memory.chunks {
		if c := &p.memory.chunks[i]; c.retired != 0 {
			p.memory.free(c, c.retired)
		}
	}
}

// ReleaseRegion takes back a run that was too long for a chunk.
func (a *Account) ReleaseRegion(run Run) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lent -= run.Blocks * Size
	a.memory.releaseRegion(run, !a.poison)
}

// Lent returns the bytes on loan to the account.
func (a *Account) Lent() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lent
}
