package gccore

// OnDeath cannot run in the pause that finds a value dead, since it may wait for a lock that a stopped
// mutator holds. The value loses its charge there, waits in its host's list, and is "dying" until OnDeath
// returns. It keeps its room so long. A mutator that needs memory first empties the lists, and waits for the
// values that other goroutines have if a collection finds no other room; see [Mutator.obtain].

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

// reportDeaths stops the mutator meanwhile. A slow callback then holds up no other's collection,
// and none can allocate, which would leave more dead values behind those that wait.
//
// It waits for other goroutines' callbacks while the heap is over its limit, which ends, since nothing
// can be added. For wanted more bytes it waits only once, since others could take that room for ever.
// It returns false if the heap's closing has ended the wait.
func (m *Mutator) reportDeaths(wanted int) (open bool) {
	h := m.heap
	if open = true; h.pool.Dying() == 0 {
		return open
	}
	m.Blocking(func() {
		h.reportDeaths()
		h.mu.Lock()
		defer h.mu.Unlock()
		for ; h.reporters > 0 && h.awaitsOnDeath() && h.pool.Usage().Spare-h.pool.Dying() < wanted; wanted = 0 {
			if open = !h.closed.Load(); !open {
				break
			}
			h.reported.Wait()
		}
	})
	return open
}
