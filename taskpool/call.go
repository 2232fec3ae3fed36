package taskpool

import "math/bits"

// hasPlenty reports whether w has queued enough to feed thieves. Then it runs
// nested calls in place, at the price of a plain call.
func (w *Worker) hasPlenty() bool { return w != nil && w.queue.Len() >= w.plenty }

// plentyFor returns how many queued pieces are enough. Two keep a busy pool fed.
// While many are idle it takes more, or a recursion with as many long leaves
// would keep some of them to itself.
func plentyFor(idle int32) int { return 1 + bits.Len32(uint32(idle)|1) }

// A frame is the scope, job and body of one loop or fork.
type frame[B any] struct {
	scope scope
	job   job
	body  B
	next  *frame[B]
}

// keepFrames is how many levels of nesting a Worker recycles frames for.
const keepFrames = 128

// freeFrames are the unused frames of one Worker for one type of body.
type freeFrames[B any] struct {
	first *frame[B]
	inUse int
}

// framesOf returns w's frames for B. It swaps them to the front of the list, since a program
// may have many types of body, and tends to use one several times running.
func framesOf[B any](w *Worker) *freeFrames[B] {
	for i, f := range w.frames {
		if f, ok := f.(*freeFrames[B]); ok {
			if i > 0 {
				w.frames[0], w.frames[i] = f, w.frames[0]
			}
			return f
		}
	}
	f := new(freeFrames[B])
	w.frames = append(w.frames, f)
	return f
}

// pointerTo is a body that is a pointer to B.
type pointerTo[B any] interface {
	*B
	body
}

// call runs b for the indices from lo up to hi, and leaves in b what became of it.
// Thieves get a copy in a recycled frame, so nothing is allocated.
func call[B any, P pointerTo[B]](on Runner, lo, hi int, g grain, b *B) {
	if lo >= hi {
		return
	}
	pool, outer := locate(on)
	w := outer
	if outer == nil {
		w = pool.lease()
	}
	free := framesOf[B](w)
	f := free.first
	if f == nil {
		f = new(frame[B])
		f.job = job{scope: &f.scope, body: P(&f.body)}
	}
	free.first = f.next
	free.inUse++
	f.body = *b
	earlier := w.takeExit() // not nil if a task's deferred function makes this call

	var trial trial
	returned, shared := false, true
	leave := func() {
		trial.end(w, outer == nil && !shared)
		failure, exiting := f.scope.takeFailure(), w.exit != nil
		var zero B
		*b, f.body, w.exit = f.body, zero, earlier
		if free.inUse--; free.inUse < keepFrames {
			f.next, free.first = free.first, f
		}
		if outer == nil {
			w.release()
		}
		raise(failure, exiting, outer)
	}
	defer func() {
		if !returned {
			w.fail(&f.scope, recover())
		}
		if f.scope.done() {
			leave()
		} else {
			w.join(&f.scope, leave)
		}
	}()
	if lo = w.runInPlace(f.job.body, lo, hi, g); lo < hi {
		f.scope.open(w.stolen)
		trial = w.plan(&f.job, hi-lo, g)
		pace := pace{start: trial.start}
		shared = w.work(piece{Job: &f.job, Lo: lo, Hi: hi}, w.queue.Mark(), hi-lo, &pace)
		if trial.borrowed && pace.tested != 0 {
			trial.start = pace.tested // read during this loop, unlike the borrowed start
		}
	}
	returned = true
}

// maxInPlace is the largest batch that a nested loop runs without a pace.
const maxInPlace = 512

// runInPlace runs what no thief needs: a lone index, or a short loop while w has plenty
// queued. It returns the first index that is left, with the watch begun for that.
func (w *Worker) runInPlace(b body, lo, hi int, g grain) int {
	w.watch = w.pool.watch()
	if hi-lo == 1 {
		w.counts.unflushed++
		return b.run(w, lo, hi)
	}
	for ; lo < hi && hi-lo <= 4*maxInPlace && w.hasPlenty(); w.watch = w.pool.watch() {
		end := min(lo+min(g.most, maxInPlace), hi)
		reached := b.run(w, lo, end)
		if reached < end { // the items may be slow
			w.yieldIfDue()
		}
		w.spend(reached - lo)
		lo = reached
	}
	return lo
}
