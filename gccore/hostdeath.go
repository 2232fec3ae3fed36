package gccore

// OnDeath cannot run in the pause that finds a value dead, since it may wait for a lock that a stopped
// mutator holds. The value loses its charge there, and waits in its host's list. So that its room is not
// used twice, a mutator that needs memory first empties the lists; see [Mutator.obtain]. No other can
// help with a value that has left its list, so that is charged again until OnDeath returns.

func (t *Host[T]) queueDeath(e *hostEntry[T]) {
	if t.spec.OnDeath != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.dead.AddFrom(&t.entries, *e)
		t.layout.heap.dying.Add(int64(e.charged))
	}
}

func (t *Host[T]) reportDeaths() {
	for e, ok := t.takeDead(); ok; e, ok = t.takeDead() {
		t.report(e)
	}
}

func (t *Host[T]) report(e hostEntry[T]) {
	defer t.layout.heap.pool.Uncharge(e.charged)
	t.spec.OnDeath(e.value)
}

func (t *Host[T]) takeDead() (e hostEntry[T], ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.dead.Len() - 1; last >= 0 {
		e, ok = *t.dead.At(last), true
		t.dead.Remove(last)
		t.layout.heap.pool.Hold(e.charged)
		t.layout.heap.dying.Add(int64(-e.charged))
	}
	return e, ok
}

// awaitsOnDeath reports whether room that a collection has made is still taken by dead values.
func (h *Heap) awaitsOnDeath() bool {
	const negligible = 128 << 10
	return h.dying.Load() > negligible && h.options.Limit > 0
}

// reportDeaths calls the OnDeath of each host with what it has yet to get. The caller holds no lock.
func (h *Heap) reportDeaths() {
	h.mu.Lock()
	hosts := h.hosts
	h.mu.Unlock()
	for _, t := range hosts {
		t.reportDeaths()
	}
	if h.closed.Load() {
		h.pool.BequeathGoGarbage()
	}
}

// reportDeaths stops the mutator meanwhile. A slow callback then holds up no other's collection,
// and none can allocate, which would leave more dead values behind those that wait.
func (m *Mutator) reportDeaths() {
	if m.heap.dying.Load() > 0 {
		m.Blocking(m.heap.reportDeaths)
	}
}
