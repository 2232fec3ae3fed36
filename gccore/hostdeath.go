package gccore

import (
	"slices"
	"sync"
)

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

// reportDeaths stops after as many values as were waiting, since other mutators may go on adding more.
func (t *Host[T]) reportDeaths() {
	t.mu.Lock()
	waiting := t.dead.Len()
	t.mu.Unlock()
	for range waiting {
		e, ok := t.takeDead()
		if !ok {
			return
		}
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

// reporters are the goroutines that are calling OnDeath.
type reporters struct {
	tickets []int // in the order in which they came
	next    int
	left    sync.Cond // one has finished, or the heap has closed
}

func (r *reporters) enter() (ticket int) {
	ticket, r.next = r.next, r.next+1
	r.tickets = append(r.tickets, ticket)
	return ticket
}

func (r *reporters) leave(ticket int) {
	r.tickets = slices.DeleteFunc(r.tickets, func(t int) bool { return t == ticket })
	r.left.Broadcast()
}

// reportDeaths calls the OnDeath of each host with what it has yet to get. The caller holds no lock.
func (h *Heap) reportDeaths() {
	h.mu.Lock()
	hosts, ticket := h.hosts, h.reporters.enter()
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.reporters.leave(ticket)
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
// can be added. For wanted more bytes it waits only for those that are running now, since others could
// take that room for ever. It returns false if the heap's closing has ended the wait.
func (m *Mutator) reportDeaths(wanted int) (open bool) {
	h := m.heap
	if open = true; h.pool.Dying() == 0 {
		return open
	}
	m.Blocking(func() {
		h.reportDeaths()
		h.mu.Lock()
		defer h.mu.Unlock()
		r := &h.reporters
		for later := r.next; len(r.tickets) > 0 && h.awaitsOnDeath(); r.left.Wait() {
			if r.tickets[0] >= later {
				wanted = 0
			}
			if u := h.pool.Usage(); u.Spare-u.Dying >= wanted {
				return
			}
			if open = !h.closed.Load(); !open {
				return
			}
		}
	})
	return open
}
