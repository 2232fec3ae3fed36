package gccore

import "time"

// Stopping the world. All steps are under Heap.mu.
//
//	Leader                            Any other mutator
//	set stopping, leave               sees stopping at a safepoint, or blocks: leave
//	wait until running is 0           to go on: enter, which joins the crew if stopping
//	collect, holding mu               helps trace
//	clear stopping, dismiss the crew  returns
//
// The leader counts the dismissed mutators as running on their behalf. If they
// did that themselves, a leader that collects in a loop could win the lock every
// time and starve them. TestACollectingLoopStarvesNobody checks this.

// patience is how long a leader waits before it logs whom it is waiting for.
const patience = time.Second

func (h *Heap) leave(m *Mutator) {
	m.status = stopped
	if h.running--; h.running == 0 {
		h.stopped.Signal()
	}
}

// enter may release the lock for the length of a collection.
func (h *Heap) enter(m *Mutator) {
	if h.stopping.Load() {
		shift := h.crew.Enlist()
		h.mu.Unlock()
		func() {
			defer h.mu.Lock()
			h.crew.Standby(shift)
		}()
	} else {
		h.running++
	}
	m.status = running
}

// yield sits out the collection that is about to start, if there is one.
func (m *Mutator) yield() {
	h := m.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.status == running {
		h.leave(m)
		h.enter(m)
	}
}

// pause runs f with the world stopped. If another mutator was first, it sits out
// that one's pause instead, and reports false.
func (m *Mutator) pause(f func(*pause)) (p pause, led bool) {
	h := m.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leave(m)
	if h.stopping.Load() {
		h.enter(m)
		return p, false
	}
	p = pause{heap: h, since: time.Now()}
	h.stopping.Store(true)
	h.awaitStop()

	finished := false
	defer func() {
		if !finished {
			h.close() // half a collection leaves nothing to trust
		}
		h.stopping.Store(false)
		h.running = h.crew.Dismiss()
		h.enter(m)
	}()
	if !h.closed.Load() {
		f(&p)
		led = true
	}
	finished = true
	return p, led
}

func (h *Heap) awaitStop() {
	if h.running == 0 {
		return
	}
	defer time.AfterFunc(patience, h.logLaggards).Stop()
	for h.running > 0 {
		h.stopped.Wait()
	}
}

func (h *Heap) logLaggards() {
	var names []string
	h.mu.Lock()
	for _, m := range h.mutators {
		if m.status == running && h.stopping.Load() {
			names = append(names, m.name)
		}
	}
	h.mu.Unlock()
	if names != nil {
		h.options.Logger.Warn().Strs("mutators", names).Dur("waited", patience).
			Msg("a collection is waiting for mutators to allocate, call Safepoint or enter Blocking")
	}
}
