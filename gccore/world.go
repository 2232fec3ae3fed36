package gccore

import (
	"time"

	"example.com/weft.git/gccore/internal/work"
)

// Stopping the world. All steps are under Heap.mu.
//
//	Leader                            Any other mutator
//	leave, set stopping, interrupt    sees stopping at a safepoint, or blocks: leave
//	wait until running is 0           to go on: enter, which joins the crew if stopping
//	collect, holding mu               helps trace
//	clear stopping, dismiss the crew  returns
//
// The inlined allocation does not read stopping. An interrupt makes its buffer look full, so that
// every allocation but TryAlloc is a safepoint, outside a turn. TestTheNextAllocationStopsAMutator checks this.
//
// The leader counts the dismissed mutators as running on their behalf. If they
// did that themselves, a leader that collects in a loop could win the lock every
// time and starve them. TestACollectingLoopStarvesNobody checks this, and
// TestALateMutatorGetsATurn that they get somewhere between two pauses.
//
// Closing the heap ends the leader's wait. It then collects nothing, and dismisses the
// others as usual.

// patience is how long a leader waits before it logs whom it is waiting for.
const patience = time.Second

func (h *Heap) leave(m *Mutator) {
	m.status = stopped
	if h.running.Add(-1) == 0 {
		h.stopped.Signal()
	}
}

// enter may release the lock for the length of a collection.
func (h *Heap) enter(m *Mutator) {
	m.turn = turn{}
	if h.stopping.Load() {
		shift := h.crew.Enlist(h.awake() + 1)
		h.mu.Unlock()
		func() {
			defer h.mu.Lock()
			h.crew.Standby(shift)
		}()
		if h.stopping.Load() {
			m.turn = newTurn()
		}
	} else {
		h.running.Add(1)
	}
	m.status = running
}

// A turn lets a mutator run past safepoints for a moment. It gets one if the next pause is waiting for it by the
// time that it has a processor again, or else it could come to make one call for each collection.
type turn struct {
	until time.Time
	left  int // safepoints, since the clock stands still under testing/synctest
}

func newTurn() turn { return turn{time.Now().Add(50 * time.Microsecond), 4096} }

func (t *turn) goesOn() bool {
	t.left--
	return t.left >= 0 && time.Now().Before(t.until)
}

func (h *Heap) interruptAll() {
	for _, m := range h.mutators.open {
		m.buffers.Small.Interrupt()
	}
}

// keepInterrupt is due after a slow path, which may have overwritten an interrupt. Each side stores
// before it loads, so this sees the reason for one, or else the interrupt comes later.
func (m *Mutator) keepInterrupt() {
	if h := m.heap; h.stopping.Load() && m.status == running || h.closed.Load() { // a leader allocates while stopped
		m.buffers.Small.Interrupt()
	}
}

// yield sits out the collection that is about to start, if there is one.
func (m *Mutator) yield() {
	if m.turn.goesOn() {
		return
	}
	h := m.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.status == running {
		h.leave(m)
		h.enter(m)
	}
}

// pause runs f with the world stopped. If another mutator was first, it sits out
// that one's pause instead, and reports false. The caller owes the news a notify.
func (m *Mutator) pause(f func(*pause)) (_ news, led bool) {
	h := m.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leave(m)
	if h.stopping.Load() {
		h.enter(m)
		return news{}, false
	}
	p := &h.pause
	*p = pause{news: news{leader: m, collections: m.spareStats}, heap: h, since: time.Now()}
	m.spareStats = nil
	h.stopping.Store(true)
	h.interruptAll()
	h.awaitStop()
	if h.marker != nil {
		h.marker.Pause()
	}

	finished := false
	defer func() {
		if !finished {
			h.close() // half a collection leaves nothing to trust
		}
		background := h.marking && !h.closed.Load() && h.crew.HasIdleThread()
		h.stopping.Store(false)
		h.running.Add(int32(h.crew.Dismiss()))
		h.enter(m)
		if h.marker != nil {
			h.marker.Resume(background)
		}
	}()
	if !h.closed.Load() {
		if traits := h.traits(); traits != h.pace.Traits { // it has a hook now
			h.pace = h.pace.With(traits)
		}
		f(p)
		led = true
	}
	finished = true
	told := p.news
	*p = pause{}
	return told, led
}

// stopMarker ends marking in the background until the next pause.
func (h *Heap) stopMarker() {
	if h.marker != nil {
		h.marker.Pause()
		h.marker.Resume(false)
	}
}

// awake returns how many mutators want a processor in a pause. Those inside Blocking do not count.
func (h *Heap) awake() int { return 1 + int(h.running.Load()) + h.crew.Standing() }

func (h *Heap) awaitStop() {
	over := func() bool { return h.running.Load() == 0 || h.closed.Load() }
	if !over() {
		awake := h.awake()
		h.mu.Unlock()
		work.Moment.Spin(awake, over)
		h.mu.Lock()
	}
	if over() {
		return
	}
	defer time.AfterFunc(patience, h.logLaggards).Stop()
	for !over() {
		h.stopped.Wait()
	}
}

func (h *Heap) logLaggards() {
	var names []string
	h.mu.Lock()
	for _, m := range h.mutators.open {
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
