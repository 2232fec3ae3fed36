package gccore

// OnDeath cannot run in the pause that finds a value dead, since it may wait for a lock that a stopped
// mutator holds. The value loses its charge there, waits in its host's list, and is "dying" until OnDeath
// returns. So that its room is not used twice, a mutator that needs memory first empties the lists, and
// then waits for the values that other goroutines have, if it needs their room; see [Mutator.obtain].

func (t *Host[T]) queueDeath(e *hostEntry[T]) {
	if t.spec.OnDeath != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.dead.AddFrom(&t.entries, *e)
		t.layout.heap.pool.AddDying(e.charged)
	}
}

func (t *Host[T]) reportDeaths() {
	for e, ok := t.takeDead(); ok; e, ok = t.takeDead() {
		t.report(e)
	}
}

func (t *Host[T]) report(e hostEntry[T]) {
	defer t.layout.heap.pool.EndDying(e.charged)
	t.spec.OnDeath(e.value)
}

func (t *Host[T]) takeDead() (e hostEntry[T], ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.dead.Len() - 1; last >= 0 {
		e, ok = *t.dead.At(last), true
		t.dead.Remove(last)
	}
	return e, ok
}

// awaitsOnDeath reports whether room that a collection has made is still taken by dead values.
func (h *Heap) awaitsOnDeath() bool {
	const negligible = 128 << 10
	return h.pool.Dying() > negligible && h.options.Limit > 0
}

// reportDeaths calls the OnDeath of each host with what it has yet to get. The caller holds no lock.
func (h *Heap) reportDeaths() {
	h.mu.Lock()
	hosts := h.hosts
	h.reporters++
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.reporters--
		h.reported.Broadcast()
	}()
	for _, t := range hosts {
		t.reportDeaths()
	}
	if h.closed.Load() {
		h.pool.BequeathGoGarbage()
	}
}

// reportDeaths returns once dying values no longer take the room for size more bytes. It stops the
// mutator meanwhile. A slow callback then holds up no other's collection, and none can allocate, which
// would leave more dead values behind those that wait.
func (m *Mutator) reportDeaths(size int) {
	h := m.heap
	if h.pool.Dying() == 0 {
		return
	}
	m.Blocking(func() {
		h.reportDeaths()
		h.mu.Lock()
		defer h.mu.Unlock()
		for h.reporters > 0 && !h.closed.Load() && h.awaitsOnDeath() && h.pool.Usage().Spare-h.pool.Dying() < size {
			h.reported.Wait()
		}
	})
}
