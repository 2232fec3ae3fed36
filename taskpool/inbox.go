package taskpool

import "sync/atomic"

const (
	inboxChains = 32
	minSegment  = 4
	maxSegment  = 512
)

// An inbox is where one goroutine at a time adds tasks to a group. A goroutine
// that finds one claimed goes on to the next, or makes another, so none waits.
type inbox struct {
	claimed atomic.Bool
	next    *inbox
	guest   atomic.Pointer[Worker] // its queue holds the segments; written under the claim
	open    *segment               // used under the claim
	_       [cacheLine - 32]byte
}

func (g *Group) claimInbox() *inbox {
	chain := &g.inboxes[goroutineHash()%inboxChains]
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

// add appends a task to the open segment, or else queues a new one. Segments grow
// while the workers are too busy to take them.
func (in *inbox) add(g *Group, task func(*Worker) error) {
	size := minSegment
	if s := in.open; s != nil {
		if s.append(task) {
			return
		}
		size = min(max(size, 2*int(s.filled.Load()&^sealed)), maxSegment)
	}
	w := in.guest.Load()
	if w == nil {
		w = g.pool.home().lease()
		in.guest.Store(w)
	}
	s := newSegment(g, make([]func(*Worker) error, size))
	s.append(task)
	in.open = s
	s.offer(w)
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
		in.open = nil
		w.release()
	}
	in.claimed.Store(false)
}
