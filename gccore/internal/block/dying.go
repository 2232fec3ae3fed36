package block

// Dying memory is Go's. It has lost its charge and is no garbage yet, like a dead host value that
// its runtime has to see first. It counts against the limit, but [Usage] shows its room as spare,
// since no collection is needed to get that.

// Dying returns the bytes of dying memory.
func (p *Pool) Dying() int { return int(p.dying.Load()) }

// AddDying adds to [Pool.Dying]. [Pool.Reset] does not take that back.
func (p *Pool) AddDying(bytes int) { p.dying.Add(int64(bytes)) }

// EndDying turns dying bytes into garbage.
func (p *Pool) EndDying(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dying.Add(int64(-bytes))
	p.garbage.bytes += bytes
	p.grew()
}

// InDyingRoom lets try have the room of dying memory. The world must be stopped.
func (p *Pool) InDyingRoom(try func() bool) bool {
	p.lendsDyingRoom.Store(true)
	defer p.lendsDyingRoom.Store(false)
	return try()
}

// room returns what the limit leaves for blocks.
func (p *Pool) room() int {
	if p.lendsDyingRoom.Load() {
		return p.limit - p.charged
	}
	return p.limit - p.charged - p.Dying()
}
