package taskpool

import "sync/atomic"

const (
	inboxChains = 32
	minSegment  = 4
	maxSegment  = 512
	sealed      = 1 << 30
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
	s := &segment{outcome: &g.outcome, tasks: make([]func(*Worker) error, size)}
	s.job = job{scope: &g.scope, body: s, size: 1}
	s.append(task)
	in.open = s
	s.offer(w)
}

// take steals a segment for the group's waiter.
func (in *inbox) take(s *scope) (piece, bool) {
	if w := in.guest.Load(); w != nil {
		p, ticket, ok := w.peek(s)
		return p, ok && w.queue.Take(ticket)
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

// A segment is a run of a group's tasks, queued as a job of one index. Tasks are
// appended while it is queued, until the first worker to take it seals it. So
// the group's count, which all workers share, changes by segment and not by task.
type segment struct {
	job
	outcome *outcome
	tasks   []func(*Worker) error
	filled  atomic.Int32 // hands over that many tasks; may have the sealed bit
	started atomic.Int32
}

func (s *segment) append(task func(*Worker) error) bool {
	n := s.filled.Load()
	if int(n) >= len(s.tasks) { // full or sealed
		return false
	}
	s.tasks[n] = task
	if s.filled.CompareAndSwap(n, n+1) {
		return true
	}
	s.tasks[n] = nil
	return false
}

func (s *segment) offer(w *Worker) {
	s.scope.add(1)
	w.littered = true
	w.offer(piece{Job: &s.job, Hi: 1}, 0, 1)
}

// run starts tasks one at a time, with the segment queued again meanwhile, so
// that a long task holds up none of the others.
func (s *segment) run(w *Worker, _, _ int) {
	n := s.filled.Or(sealed) &^ sealed
	if n-s.started.Load() > 1 {
		s.offer(w)
	}
	returned := false
	defer s.outcome.cancelUnless(&returned)
	w.counts.unflushed-- // the tasks count, and not the batch that holds them
	for i := s.started.Add(1) - 1; i < n; i = s.started.Add(1) - 1 {
		task := s.tasks[i]
		s.tasks[i] = nil
		if s.outcome.proceed() {
			w.counts.unflushed++
			s.outcome.report(task(w))
		}
	}
	returned = true
}
