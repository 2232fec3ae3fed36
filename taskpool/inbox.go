package taskpool

import "sync/atomic"

const (
	inboxChains = 32
	minSegment  = 4
	maxSegment  = 512
)

// An inbox is where one goroutine at a time queues segments for a group. A goroutine
// that finds one claimed goes on to the next, or makes another, so none waits.
type inbox struct {
	claimed atomic.Bool
	next    *inbox
	guest   atomic.Pointer[Worker]  // its queue holds the segments; written under the claim
	open    atomic.Pointer[segment] // the newest; written under the claim
	_       [cacheLine - 32]byte
}

// enqueue appends a task to an open segment, or else queues a new one.
func (g *Group) enqueue(task func(*Worker) error) {
	chain := &g.inboxes[goroutineHash()%inboxChains]
	for in := chain.Load(); in != nil; in = in.next {
		if s := in.open.Load(); s != nil && s.append(task) {
			return
		}
	}
	in := claimInbox(chain)
	in.add(g, task)
	in.claimed.Store(false)
}

func claimInbox(chain *atomic.Pointer[inbox]) *inbox {
	for in := chain.Load(); in != nil; in = in.next {
		if in.claimed.CompareAndSwap(false, true) {
			return in
		}
	}
	in := &inbox{next: chain.Load()}
	in.claimed.Store(true)
	for !chain.CompareAndSwap(in.next, in) {
		in.next = chain.Load()
	}
	return in
}

func (g *Group) allInboxes(yield func(*inbox) bool) {
	for i := range g.inboxes {
		for in := g.inboxes[i].Load(); in != nil; in = in.next {
			if !yield(in) {
				return
			}
		}
	}
}

// add queues a task in a new segment. Segments grow while the workers are too busy
// to take them.
func (in *inbox) add(g *Group, task func(*Worker) error) {
	size := minSegment
	if s := in.open.Load(); s != nil {
		size = min(max(size, 2*int(s.filled.Load()&^flags)), maxSegment)
	}
	w := in.guest.Load()
	if w == nil {
		w = g.pool.home().lease()
		in.guest.Store(w)
	}
	s := newSegment(g, make([]func(*Worker) error, size))
	s.tasks[0] = task
	s.filled.Store(1)
	s.offer(w)
	in.open.Store(s) // last, so that no Go returns before the group counts its task
}

// take steals a segment for the group's waiter.
func (in *inbox) take(s *scope) (piece, bool) {
	if w := in.guest.Load(); w != nil {
		return w.take(s)
	}
	return piece{}, false
}

// close gives back the inbox's guest, unless a late Go is using it.
func (in *inbox) close() {
	if !in.claimed.CompareAndSwap(false, true) {
		return
	}
	if w := in.guest.Load(); w != nil && !w.hasWork() {
		in.guest.Store(nil)
		in.open.Store(nil)
		w.release()
	}
	in.claimed.Store(false)
}
