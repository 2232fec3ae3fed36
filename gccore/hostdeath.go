package gccore

import (
	"slices"
	"sync"
	"sync/atomic"
)

// OnDeath cannot run in the pause that finds a value dead, since it may wait for a lock that a stopped
// mutator holds. The value loses its charge there, waits in its host's list, and is "dying" until OnDeath
// returns. It keeps its room so long. A mutator that needs memory first empties the lists. If the room that a
// collection finds for it is still taken by values that other goroutines have, it waits; see [Mutator.obtain].

func (t *Host[T]) queueDeath(e *hostEntry[T]) {
	if t.spec.OnDeath != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.dead.AddFrom(&t.entries, *e)
		t.layout.heap.pool.AddDying(e.charged)
	}
}

// reportDeaths stops after as many values as were waiting, since other mutators may go on adding more.
// Each who adds some comes here afterwards. Those that a panic in OnDeath leaves wait for the next collection.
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
	defer t.layout.heap.endDying(e.charged)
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

// endDying gives up the room of a value that OnDeath has seen.
func (h *Heap) endDying(bytes int) {
	h.pool.EndDying(bytes)
	if h.reporters.waiters.Load() > 0 {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.reporters.progress.Broadcast()
	}
}

// reporters are the goroutines that are calling OnDeath.
type reporters struct {
	tickets []int // in the order in which they came
	next    int

	progress sync.Cond    // a value has given up its room, a reporter has finished, or the heap has closed
	waiters  atomic.Int32 // raised before they look at the room, and read after a value gives it up
}

func (r *reporters) enter() (ticket int) {
	ticket, r.next = r.next, r.next+1
	r.tickets = append(r.tickets, ticket)
	return ticket
}

func (r *reporters) leave(ticket int) {
	r.tickets = slices.DeleteFunc(r.tickets, func(t int) bool { return t == ticket })
	r.progress.Broadcast()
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

// reportAndAwaitDeaths stops the mutator meanwhile. A slow callback then holds up no other's collection,
// and none can allocate, which would leave more dead values behind those that wait. It returns false if
// the heap's closing has ended the wait.
func (m *Mutator) reportAndAwaitDeaths(wanted int) (open bool) {
	h, open := m.heap, true
	if h.pool.Dying() > 0 {
		m.Blocking(func() {
			h.reportDeaths()
			open = h.awaitDeaths(wanted)
		})
	}
	return open
}

// awaitDeaths waits for other goroutines' callbacks while the heap is over its limit, which ends, since
// nothing can be added. For wanted more bytes it waits only for the reporters that are at work now, since
// later ones could take that room for ever. It looks again whenever a callback ends, and not at
// Uncharge, which a hook may call with the lock held.
func (h *Heap) awaitDeaths(wanted int) (open bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := &h.reporters
	r.waiters.Add(1)
	defer r.waiters.Add(-1)
	firstLater := r.next
	for len(r.tickets) > 0 && h.awaitsOnDeath() {
		u := h.pool.Usage()
		if free := u.Spare - u.Dying; free >= wanted || free >= 0 && r.tickets[0] >= firstLater {
			break
		}
		if h.closed.Load() {
			return false
		}
		r.progress.Wait()
	}
	return true
}
