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
	batch int  // the size of every batch, or zero to leave that to a pace
	taper bool // the batches at its end are to halve; see pace
}

type piece = deque.Piece[job]

// work runs p, and then the pieces that are queued after the mark, which must
// all be of p's scope. Only the batch in hand is ever hidden from thieves: the
// rest of its piece goes back in the queue first. At the end work takes the
// indices that it ran off the scope, and adds those that the caller owes. It
// reports whether any of those went to other goroutines.
func (w *Worker) work(p piece, mark deque.Mark, owed int, contested bool) bool {
	s, outer, returned := p.Job.scope, w.stolen, false
	if owed == 0 {
		w.stolen = s
	}
	defer func() {
		if !returned {
			s.fail(recover())
			owed -= w.discard(mark)
		}
		if w.stolen == s {
			w.stolen = outer
			w.counts.flush()
		}
		if s.add(owed) {
			w.yield() // the waiter is next on this processor, which is awake
		}
	}()

	pace := pace{threads: w.pool.Threads(), contested: contested}
	for more := true; more; p, more = w.queue.Pop(mark) {
		if s.failure.Load() != nil {
			owed -= p.Hi - p.Lo
			continue
		}
		end, queued := p.Hi, w.queue.Len()
		if end-p.Lo > 1 {
			end = p.Lo + pace.next(p)
			queued = w.offer(piece{Job: p.Job, Lo: end, Hi: p.Hi}, queued, end-p.Lo)
		}
		owed -= end - p.Lo
		w.counts.unflushed++
		p.Job.body.run(w, p.Lo, end)
		pace.contested = pace.contested || w.queue.Len() < queued
	}
	returned = true
	return owed != 0
}

// offer queues p, which may be empty, behind the given number of pieces, and
// returns the new number. If the queue is empty and p is more than a batch, it
// goes as two halves, so that the first thief leaves one.
func (w *Worker) offer(p piece, queued, batch int) int {
	if p.Lo == p.Hi {
		return queued
	}
	if queued == 0 && p.Hi-p.Lo > max(batch, p.Job.batch) {
		unit := max(p.Job.batch, 1) // cut between batches
		upper := p
		p.Hi = p.Lo + ((p.Hi-p.Lo-1)/unit/2+1)*unit
		upper.Lo = p.Hi
		w.queue.Push(upper)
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
	woke := p.crew.Notify()
	for i := 0; s != nil && i <= maxAncestors; i++ {
		woke = s.wakeWaiter() || woke
		s = s.parent.Load()
	}
	if woke {
		hurry()
	}
}

// hurry speeds up a goroutine that this one has just woken. Go expects the waker
// to block soon, and holds the other back to run next on the same processor: an
// idle thread sleeps for some 50 µs before it takes it. A newer goroutine takes
// over that place.
func hurry() { go func() {}() }
