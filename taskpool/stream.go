package taskpool

import (
	"context"
	"iter"
	"sync"
	"time"
)

const (
	// A stream's windows grow or shrink until one passes in about windowTime. So
	// cheap items are shared out in bulk, and few costly ones are held at once.
	windowTime = time.Millisecond
	minWindow  = 2   // items for each thread
	maxWindow  = 256 // the same

	itemsPerLook = 8 // at the clock, while a window fills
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
// no result is yielded, and it must not wait for one. Where seq is slower than f, each
// result is yielded when the next item arrives. If on is a [*Worker], the loop must
// run in that worker's task.
func MapSeq[T, R any](ctx context.Context, on Runner, seq iter.Seq[T], f func(ctx context.Context, w *Worker, v T) (R, error)) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		pool, _ := locate(on)
		s := &stream[T, R]{on: on, f: f, yield: yield, filling: new(window[T, R]), running: new(window[T, R])}
		s.threads, s.size, s.advanced = pool.width(), minWindow*pool.width(), now()
		s.outcome.derive(ctx)
		defer s.running.wait()
		defer s.filling.wait()
		defer s.outcome.cancel(nil)

		for v := range seq {
			s.filling.items = append(s.filling.items, v)
			if ctx.Err() != nil {
				break
			}
			if s.due() && !s.advance() {
				return
			}
		}
		if s.advance() { // which starts the last items
			s.advance()
		}
	}
}

// nextWindow returns the size of the window after one that took so long to pass.
func nextWindow(size int, took time.Duration, threads int) int {
	fitting := time.Duration(size) * windowTime / max(took, windowTime/maxGrowth)
	return min(max(int(fitting), minWindow*threads), maxWindow*threads)
}

// A stream has two windows, so that the pool works on one while the caller yields
// the other's results and fills it again.
type stream[T, R any] struct {
	on      Runner
	f       func(context.Context, *Worker, T) (R, error)
	yield   func(R, error) bool
	outcome outcome // an item's error is reported only when its turn comes

	filling, running *window[T, R]
	size, threads    int           // size is that of the next window
	advanced         time.Duration // when filling began
}

// A window is a run of a stream's items. From start until wait, its group owns it.
type window[T, R any] struct {
	items   []T
	results []result[R]
	group   *Group // nil unless it has started
	started time.Duration
	cancel  context.CancelCauseFunc // of the context that its items get

	settling sync.Mutex // guards settled, and each result's done
	settled  int        // how many items at the front have succeeded
}

type result[R any] struct {
	value R
	err   error
	done  bool
}

// due reports whether to advance: the window is full, or the source is so slow that
// results are waiting for it.
func (s *stream[T, R]) due() bool {
	n := len(s.filling.items)
	look := n < itemsPerLook || n%itemsPerLook == 0
	return n >= s.size || look && now()-s.advanced > windowTime && s.running.ready()
}

// advance starts the window that has been filled, and yields the results of the one
// before. It reports whether the stream goes on.
func (s *stream[T, R]) advance() bool {
	s.start(s.filling)
	s.filling, s.running = s.running, s.filling
	done := s.filling
	defer func() { s.advanced = now() }()
	if len(done.items) == 0 {
		return true
	}
	done.wait()
	defer done.cancel(nil)
	s.size = nextWindow(len(done.items), now()-done.started, s.threads)
	for _, r := range done.results {
		if s.outcome.report(r.err); !s.outcome.proceed() {
			s.running.wait() // first, since a panic there is the true cause
			var none R
			s.yield(none, s.outcome.err())
			return false
		}
		if !s.yield(r.value, nil) {
			return false
		}
	}
	clear(done.items)
	clear(done.results)
	done.items, done.results, done.settled = done.items[:0], done.results[:0], 0
	return true
}

// start maps a window's items in the background, as far as the first that fails.
func (s *stream[T, R]) start(win *window[T, R]) {
	if len(win.items) == 0 {
		return
	}
	win.results = append(win.results, make([]result[R], len(win.items))...)
	items, results, o := win.items, win.results, &s.outcome
	ctx, cancel := context.WithCancelCause(o.ctx)
	mapItems := func(w *Worker, lo, hi int, t watch) (reached int, failed bool) {
		returned := false
		defer o.cancelUnless(&returned)
		for reached = lo; reached < hi && (reached == lo || !t.asked()); reached++ {
			r := &results[reached]
			if o.proceed() {
				r.value, r.err = s.f(ctx, w, items[reached])
			} else {
				r.err = o.err()
			}
			if failed = r.err != nil; failed {
				break
			}
		}
		win.settle(lo, reached+oneIf(failed))
		returned = true
		return reached, failed
	}
	win.started, win.cancel = now(), cancel
	win.group, _ = NewGroup(context.WithoutCancel(o.ctx), s.on)
	win.group.Go(func(w *Worker) error {
		search(o.ctx, w, len(items), mapItems)
		return nil
	})
}

// settle marks a run of items as done. Once all before a failure are, it cancels the
// later ones, which may be waiting for that.
func (win *window[T, R]) settle(lo, hi int) {
	win.settling.Lock()
	defer win.settling.Unlock()
	for i := lo; i < hi; i++ {
		win.results[i].done = true
	}
	for ; win.settled < len(win.results) && win.results[win.settled].done; win.settled++ {
		if err := win.results[win.settled].err; err != nil {
			win.cancel(err)
			return
		}
	}
}

// ready reports whether all that is to be yielded of the window is known.
func (win *window[T, R]) ready() bool {
	win.settling.Lock()
	defer win.settling.Unlock()
	return win.settled == len(win.results) || win.results[win.settled].done // which is then a failure
}

func (win *window[T, R]) wait() {
	if g := win.group; g != nil {
		win.group = nil
		_ = g.Wait() // its one task returns no error
	}
}
