package block

// Memory that is not in blocks counts against the same bounds, as charges.

// TryCharge adds a charge, or reports that a collection must come first.
func (p *Pool) TryCharge(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Mutators draw whole blocks and fill them later, so a tiny heap has no allowance left
	// for any charge. It gets a block's worth all the same.
	if p.refusal = nil; !p.allowed(0) && (p.spent >= Size || p.due.Load()) || bytes > p.spare() {
		return false
	}
	p.charge(bytes)
	return true
}

// Admit adds a charge where no collection can start. The heap may be full of
// garbage, so it lets charges pass the limit by a little before it refuses.
func (p *Pool) Admit(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if bytes > p.spare()+p.copyReserve()+p.overdraft() {
		return false
	}
	p.charge(bytes)
	return true
}

// Reserve adds a charge that cannot be refused, or with a negative size takes one
// back. It reports whether the heap is within its limit.
func (p *Pool) Reserve(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.charge(max(bytes, -p.charged))
	return p.spare() >= 0
}

// Hold is Reserve for memory that no collection could free, and so spends no allowance.
func (p *Pool) Hold(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.charge(bytes)
	p.spent -= bytes
	p.allowance.Add(int64(bytes))
}

const minOverdraft = 256 << 10

// overdraft is how far charges may pass the limit.
func (p *Pool) overdraft() int { return minOverdraft + p.limit/64 }

// spare returns what mutators may still add.
func (p *Pool) spare() int { return p.room() - p.memory.used - p.copyReserve() }

func (p *Pool) charge(bytes int) {
	if p.charged += bytes; bytes > 0 {
		p.spent += bytes
		p.allowance.Add(int64(-bytes))
		p.memory.trim(p.room())
		p.grew()
	}
}
