package taskpool

import (
	"runtime"

	"example.com/weft.git/taskpool/internal/deque"
)

// A body runs the indices of a job from lo up to, not including, hi. It may stop
// after one or more, and returns the first that it did not run.
type body interface {
	run(w *Worker, lo, hi int) (reached int)
}

// A job is a range of indices to run. Loops, forks, launches and groups all
// come down to jobs, whose pieces fill the queues.
type job struct {
	scope *scope // never changes, so a thief may read it before it takes a piece
	body  body
	grain grain
	// Yielding between calls into C keeps Go's monitor thread awake, which slows
	// them down. So a launch leaves yielding to its own function.
	foreign bool
}

type piece = deque.Piece[job]

// work runs p, and then the pieces that are queued after the mark, which must
// all be of p's scope. Owed is how many indices the caller has yet to add to the scope's
// count: all of a loop that it has just begun, and none of a stolen piece. At the end
// work adds that, less those that it ran, and reports whether the two differed.
//
// Only serve passes the Worker's own pace. No task is then waiting further up the
// stack, so work returns when the time slice is over, and leaves the rest queued.
func (w *Worker) work(p piece, mark deque.Mark, owed int, pace *pace) (shared bool) {
	s, outer, outermost, returned := p.Job.scope, w.stolen, pace == &w.pace, false
	slice := w.slice.number
	if owed == 0 {
		w.stolen = s
	}
	defer func() {
		if !returned {
			w.fail(s, recover())
			owed -= w.discard(mark)
		}
		if w.stolen == s {
			w.stolen = outer
			w.counts.flush()
		}
		if outermost {
			w.labels.reset() // before the call can return
		}
		if s.add(owed) && !w.pinned {
			runtime.Gosched() // the waiter is next on this processor, which is awake
		}
	}()

	for more := true; more; p, more = w.pop(mark) {
		if p.Job.scope != s {
			crashOnSharedWorker()
		}
		if s.failure.Load() != nil {
			owed -= p.Hi - p.Lo
			continue
		}
		end := p.Lo + pace.next(p, !w.hasWork())
		if end < p.Hi {
			w.offer(piece{Job: p.Job, Lo: end, Hi: p.Hi}, end-p.Lo)
		}
		w.counts.unflushed++
		owed -= end - p.Lo // first, since the body may panic
		reached := pace.run(w, p.Job, p.Lo, end)
		owed += end - reached
		if reached < end {
			w.offer(piece{Job: p.Job, Lo: reached, Hi: end}, end-reached)
		}

		if w.slice.left -= pace.ran(reached-p.Lo, reached < end); outermost && w.slice.ended(slice) {
			break
		}
		if w.slice.over() {
			pace.start = w.endSlice(!p.Job.foreign)
		}
	}
	returned = true
	return owed != 0
}

// crashOnSharedWorker ends the process, as Go does for a map that is written on two
// goroutines. A queue is corrupt, so a call that recovered could only hang.
func crashOnSharedWorker() {
	go panic("taskpool: a *Worker was used on two goroutines at once; a task must use the one that it was given, and a go statement none")
	select {}
}

// pop takes w's newest piece, if it was queued after the mark.
func (w *Worker) pop(mark deque.Mark) (piece, bool) {
	w.watch = w.pool.watch()
	return w.queue.Pop(mark)
}

// offer queues p. If the queue is empty and p is more than
// a batch, it goes as two halves, so that the first thief leaves one.
func (w *Worker) offer(p piece, batch int) {
	if left := p.Hi - p.Lo; left > max(batch, p.Job.grain.share) && !w.hasWork() {
		upper, unit := p, max(p.Job.grain.share, 1)
		p.Hi = p.Lo + ((left-1)/unit/2+1)*unit
		upper.Lo = p.Hi
		w.queue.Push(upper)
	}
	w.queue.Push(p)
	if w.seat != nil {
		w.seat.List()
	}
	w.pool.announce(p.Job.scope)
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
	p.foreign.recall()
	woke := p.idlers.Notify()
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
