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

func framesOf[B any](w *Worker) *freeFrames[B] {
	for _, f := range w.frames {
		if f, ok := f.(*freeFrames[B]); ok {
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

// call runs b for the indices from lo up to hi, and returns what became of it.
// Thieves get a copy in a recycled frame, so nothing is allocated.
func call[B any, P pointerTo[B]](pool *Pool, w *Worker, lo, hi int, g grain, b B) (result B) {
	if lo >= hi {
		return b
	}
	outer := w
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
	f.body, w.watch = b, pool.watch()
	trial, shared := w.plan(&f.job, hi-lo, g), true
	f.scope.open(w.stolen)
	earlier := w.takeExit() // not nil if a task's deferred function makes this call

	defer w.join(&f.scope, func() {
		trial.end(w, outer == nil && !shared)
		failure, exiting := f.scope.takeFailure(), w.exit != nil
		w.exit = earlier
		result, f.body = f.body, result // which is zero
		if free.inUse--; free.inUse < keepFrames {
			f.next, free.first = free.first, f
		}
		if outer == nil {
			w.release()
		}
		raise(failure, exiting, outer)
	})
	shared = w.work(piece{Job: &f.job, Lo: lo, Hi: hi}, w.queue.Mark(), hi-lo, &pace{start: trial.start})
	return result
}
