package taskpool

import (
	"context"
	"sync"
	"time"
)

// A window is a run of a stream's items. From start until wait, its group owns it.
type window[T, R any] struct {
	stream  *stream[T, R]
	slots   []slot[T, R]
	group   *Group // nil unless it has started
	started time.Duration
	ctx     context.Context // the one that its items get
	cancel  context.CancelCauseFunc

	settling sync.Mutex  // guards the rest
	settled  int         // how many items at the front have succeeded
	ahead    map[int]int // the ends of later runs that have, by their starts
	err      error       // of the first item that is known to have failed
	failed   int         // that item
}

type slot[T, R any] struct {
	item  T
	value R
}

// run maps the items on the caller, as far as the first that fails. A failure cancels the
// whole stream's context, so it is only for a stream that has no other window.
func (win *window[T, R]) run() {
	s := win.stream
	win.ctx, win.cancel = s.ctx, s.cancel
	search(s.ctx, s.on, len(win.slots), win)
}

// start maps the items in the background, under a context of the window's own.
func (win *window[T, R]) start() {
	if len(win.slots) == 0 {
		return
	}
	s := win.stream
	win.ctx, win.cancel = context.WithCancelCause(s.ctx)
	win.group, _ = NewGroup(context.WithoutCancel(s.ctx), s.on)
	win.group.Go(func(w *Worker) error {
		search(s.ctx, w, len(win.slots), win)
		return nil
	})
}

func (win *window[T, R]) wait() {
	if g := win.group; g != nil {
		win.group = nil
		_ = g.Wait() // its one task returns no error
	}
}

// scan makes a window a [scanner], whose match is a failure.
func (win *window[T, R]) scan(w *Worker, lo, hi int, t watch) (reached int, failed bool) {
	ctx, f, returned := win.ctx, win.stream.f, false
	defer func() {
		if !returned {
			win.stream.cancel(errTaskPanicked) // other items may be waiting for that
		}
	}()
	var err error
	for reached = lo; reached < hi && (reached == lo || !t.asked()); reached++ {
		if r := &win.slots[reached]; ctx.Err() != nil {
			err = context.Cause(ctx)
		} else {
			r.value, err = f(ctx, w, r.item)
		}
		if err != nil {
			break
		}
	}
	win.settle(lo, reached, err)
	returned = true
	return reached, err != nil
}

// settle records that the items from lo up to hi have succeeded, and the next one's error.
// Once all before a failure have, it cancels the later ones, which may be waiting for that.
func (win *window[T, R]) settle(lo, hi int, err error) {
	win.settling.Lock()
	defer win.settling.Unlock()
	if err != nil && (win.err == nil || hi < win.failed) {
		win.err, win.failed = err, hi
	}
	if lo == win.settled {
		for more := true; more; hi, more = win.ahead[hi] {
			win.settled = hi
		}
	} else if lo < hi {
		if win.ahead == nil {
			win.ahead = map[int]int{}
		}
		win.ahead[lo] = hi
	}
	if win.stopped() {
		win.cancel(win.err)
	}
}

func (win *window[T, R]) stopped() bool { return win.err != nil && win.settled == win.failed }

// ready reports whether all that is to be yielded of the window is known.
func (win *window[T, R]) ready() bool {
	win.settling.Lock()
	defer win.settling.Unlock()
	return win.settled == len(win.slots) || win.stopped()
}

// empty readies a window whose results have been yielded for more items.
func (win *window[T, R]) empty() {
	if len(win.slots) > 0 && win.ctx != win.stream.ctx {
		win.cancel(nil)
	}
	clear(win.slots)
	clear(win.ahead)
	win.slots, win.settled = win.slots[:0], 0
}
