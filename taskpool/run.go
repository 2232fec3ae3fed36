package taskpool

import "example.com/weft.git/taskpool/internal/deque"

// A body runs the indices of a job from lo up to, not including, hi.
type body interface{ run(w *Worker, lo, hi int) }

// A job is a range of indices to run. Loops, forks, launches and groups all
// come down to jobs, whose pieces fill the queues.
type job struct {
	scope *scope // never changes, so a thief may read it before it takes a piece
	body  body
	size  int
}

type piece = deque.Piece[job]

// work runs p, and then the pieces that are queued after the mark, which must
// all be of p's scope. Only the batch in hand is ever hidden from thieves: the
// rest of its piece goes back in the queue first. At the end work takes the
// indices that it ran off the scope, and adds those that the caller owes.
func (w *Worker) work(p piece, mark deque.Mark, owed int, contested bool) {
	s, outer, returned := p.Job.scope, w.stolen, false
	if owed == 0 {
		w.stolen = s
	}
	defer func() {
		if !returned {
			s.fail(recover())
		}
		if s.failure.Load() != nil {
			owed -= w.discard(mark)
		}
		if w.stolen == s {
			w.stolen = outer
			w.counts.flush()
		}
		s.add(owed)
	}()

	pace := pace{threads: w.pool.Threads(), timed: contested}
	for more := true; more; p, more = w.queue.Pop(mark) {
		if s.failure.Load() != nil {
			owed -= p.Hi - p.Lo
			break
		}
		end, queued := p.Hi, w.queue.Len()
		if end-p.Lo > 1 {
			end = p.Lo + pace.next(p)
			queued = w.offer(piece{Job: p.Job, Lo: end, Hi: p.Hi}, queued)
		}
		owed -= end - p.Lo
		w.counts.unflushed++
		p.Job.body.run(w, p.Lo, end)
		pace.timed = pace.timed || w.queue.Len() < queued
	}
	returned = true
}

// offer queues p, which may be empty, behind the given number of pieces, and
// returns the new number. In an empty queue p goes as two halves, so that the
// first thief leaves one.
func (w *Worker) offer(p piece, queued int) int {
	if p.Lo == p.Hi {
		return queued
	}
	if half := (p.Hi - p.Lo) / 2; half > 0 && queued == 0 {
		p.Hi -= half
		w.queue.Push(piece{Job: p.Job, Lo: p.Hi, Hi: p.Hi + half})
		queued++
	}
	w.queue.Push(p)
	if w.seat != nil {
		w.seat.List()
	}
	w.pool.announce(p.Job.scope)
	return queued + 1
}

// discard drops the pieces queued after the mark, and counts their indices.
func (w *Worker) discard(mark deque.Mark) (n int) {
	for p, ok := w.queue.Pop(mark); ok; p, ok = w.queue.Pop(mark) {
		n += p.Hi - p.Lo
	}
	return n
}

// announce wakes a worker for new work in s, and the waiters that may help.
func (p *Pool) announce(s *scope) {
	p.crew.Notify()
	for i := 0; s != nil && i <= maxAncestors; i++ {
		s.wakeWaiter()
		s = s.parent.Load()
	}
}
