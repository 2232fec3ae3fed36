package taskpool

import (
	"context"
	"iter"
	"slices"
	"time"
)

const (
	// A stream's windows grow or shrink until one passes in about windowTime. So
	// cheap items are shared out in bulk, and few costly ones are held at once.
	windowTime = time.Millisecond
	minWindow  = 2   // items for each thread
	maxWindow  = 256 // items for each thread

	itemsPerLook = 8 // items between readings of the clock, while a window fills
)

// MapSeq yields f of each item of seq, in order, and calls f in parallel. It holds
// at most 512 items for each thread, and goes down to four once they prove slow.
//
// If f fails, MapSeq yields the results before that item, and then the error. If
// ctx is done, it yields the cause in place of the next result. Either ends the
// sequence, as a break does: the context that f gets is cancelled for later items,
// and the loop waits for the calls that have started. Otherwise that context lasts
// until its result has been yielded.
//
// Seq runs on the goroutine of the loop, ahead of the results. So while seq blocks,
// no result is yielded, and it must not wait for one. Where seq takes over a millisecond
// for each item, and longer than f, each result is yielded by the time of the next item.
// If on is a [*Worker], the loop must run in that worker's task.
func MapSeq[T, R any](ctx context.Context, on Runner, seq iter.Seq[T], f func(ctx context.Context, w *Worker, v T) (R, error)) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		s := &stream[T, R]{caller: ctx, on: on, f: f, yield: yield, threads: poolOf(on).width()}
		s.size = minWindow * s.threads
		s.filling = &window[T, R]{stream: s}
		s.ctx, s.cancel = context.WithCancelCause(ctx)
		defer s.stop(nil)
		for v := range seq {
			if !s.add(v) {
				return
			}
		}
		s.flush()
	}
}

// nextWindow returns the size of the window after one that took so long to pass.
func nextWindow(size int, took time.Duration, threads int) int {
	fitting := time.Duration(size) * windowTime / max(took, windowTime/maxGrowth)
	return min(max(int(fitting), minWindow*threads), maxWindow*threads)
}

// A stream maps a window of items, and then yields their results. Once a window takes
// longer than maxBatch it gets a second, so that the pool works on one while the caller
// yields the other's results and fills it again. A briefer one is not worth that hand-over.
type stream[T, R any] struct {
	caller context.Context
	ctx    context.Context // derived from caller, and cancelled when the stream ends
	cancel context.CancelCauseFunc
	on     Runner
	f      func(context.Context, *Worker, T) (R, error)
	yield  func(R, error) bool

	filling, running *window[T, R] // running is nil until there are two
	size, threads    int           // size is that of the next window
	advanced         time.Duration // when filling began, or zero before the first item
}

// add takes the next item, and reports whether the stream goes on.
func (s *stream[T, R]) add(v T) bool {
	win := s.filling
	if len(win.slots) == cap(win.slots) {
		win.slots = slices.Grow(win.slots, min(max(3*len(win.slots), 2*minWindow), s.size-len(win.slots)))
	}
	win.slots = append(win.slots, slot[T, R]{item: v})
	if s.caller.Err() != nil {
		s.flush()
		return false
	}
	return !s.due() || s.advance()
}

// due reports whether to advance: the window is full, or the source is so slow that
// results are waiting for it.
func (s *stream[T, R]) due() bool {
	switch n := len(s.filling.slots); {
	case n >= s.size:
		return true
	case s.advanced == 0:
		s.advanced = now()
	case n%itemsPerLook == 0 || n&(n-1) == 0:
		return now()-s.advanced > windowTime && (s.running == nil || s.running.ready())
	}
	return false
}

// advance maps the window that has been filled, and yields the oldest results. It
// reports whether the stream goes on.
func (s *stream[T, R]) advance() bool {
	s.filling.started = now()
	done := s.dispatch()
	if len(done.slots) > 0 {
		took := now() - done.started
		s.size = nextWindow(len(done.slots), took, s.threads)
		if s.running == nil && took > maxBatch {
			s.running = &window[T, R]{stream: s}
		}
	}
	more := s.deliver(done)
	s.advanced = now()
	return more
}

// flush yields the results of all the items that have been read.
func (s *stream[T, R]) flush() {
	if s.deliver(s.dispatch()) && s.running != nil {
		s.deliver(s.dispatch())
	}
}

// dispatch starts the window that has been filled, and returns the oldest once it is done.
func (s *stream[T, R]) dispatch() *window[T, R] {
	if s.running == nil {
		s.filling.run()
	} else {
		s.filling.start()
		s.filling, s.running = s.running, s.filling
		s.filling.wait()
	}
	return s.filling
}

// deliver yields a window's results and empties it. It reports whether the stream goes on.
func (s *stream[T, R]) deliver(win *window[T, R]) bool {
	for i := range win.slots {
		switch {
		case s.caller.Err() != nil:
			return s.fail(context.Cause(s.caller))
		case i == win.settled:
			return s.fail(win.err)
		case !s.yield(win.slots[i].value, nil):
			return false
		}
	}
	win.empty()
	return true
}

func (s *stream[T, R]) fail(err error) (more bool) {
	s.stop(err) // first, since a panic in a later item is the true cause
	var none R
	s.yield(none, err)
	return false
}

// stop cancels the items that are left, and waits for those that have started.
func (s *stream[T, R]) stop(cause error) {
	s.cancel(cause)
	if s.running != nil {
		defer s.running.wait()
		s.filling.wait()
	}
}
