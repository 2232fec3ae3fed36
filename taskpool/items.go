package taskpool

import (
	"context"
	"sync/atomic"
)

// A batch is sized by the items before it, so it may hide many slow ones. A loop
// that calls its body for each item can hand those over. A thread that finds no
// work counts a request, now and then while it spins and again when it parks. The
// loop reads the count between items, and if it has changed, queues the rest of
// its batch. A thief's first batch is one item, so slow neighbours spread.
//
// No request is missed. The loop first reads the count while its piece is queued,
// and a thread asks after its last look at the queues. So one that parks for want
// of that piece changes the count later. Package explore checks this, and
// TestSlowNeighboursSpread the result.

// ask has every loop over items end its batch after the item in hand.
func (p *Pool) ask() { p.requests.Add(1) }

// A watch tells a loop over items when to end its batch.
type watch struct {
	requests *atomic.Uint32
	seen     uint32
}

func (p *Pool) watch() watch { return watch{&p.requests, p.requests.Load()} }

func (t watch) asked() bool { return t.requests.Load() != t.seen }

// An itemFunc runs items from lo towards hi, and returns the first that it did not
// run. It checks the watch after each one.
//
// A function that makes one must not be inlined: its copy of the literal would call
// asked out of line.
type itemFunc func(w *Worker, lo, hi int, t watch) (reached int)

// An itemBody is the body of a loop over items.
type itemBody struct {
	ctx   context.Context // for its profile labels; may be nil
	items itemFunc
}

func (b *itemBody) run(w *Worker, lo, hi int) int { return b.items(w, lo, hi, w.watch) }

func (b *itemBody) context() context.Context { return b.ctx }

// loop runs the items from lo up to hi.
func (b itemBody) loop(on Runner, lo, hi int) {
	pool, w := locate(on)
	for t := pool.watch(); hi-lo <= 4*maxInPlace && lo < hi && w.hasPlenty(); t = pool.watch() {
		reached := b.items(w, lo, min(lo+maxInPlace, hi), t)
		w.spend(reached - lo)
		lo = reached
	}
	call(pool, w, lo, hi, grain{first: 1, most: hi - lo}, b)
}

func forItems(on Runner, n int, items itemFunc) {
	if n > 0 {
		itemBody{items: items}.loop(on, 0, n)
	}
}

// Each calls body in parallel with the index and address of each element of s.
// Slow elements spread over the threads wherever they lie. Where the work on an
// element takes only a nanosecond or two, [For] is faster.
//
//go:noinline
func Each[T any](on Runner, s []T, body func(w *Worker, i int, v *T)) {
	forItems(on, len(s), func(w *Worker, lo, hi int, t watch) int {
		for i := lo; i < hi; i++ {
			if body(w, i, &s[i]); t.asked() {
				return i + 1
			}
		}
		return hi
	})
}

// Map returns f of each element of s, in order. It calls f in parallel.
func Map[T, R any](on Runner, s []T, f func(*Worker, T) R) []R {
	results := make([]R, len(s))
	forItems(on, len(s), func(w *Worker, lo, hi int, t watch) int {
		out := results[lo:hi]
		for i, v := range s[lo:hi] {
			if out[i] = f(w, v); t.asked() {
				return lo + i + 1
			}
		}
		return hi
	})
	return results
}

// ForContext calls body in parallel for each i from 0 up to n, until one call
// fails or ctx is done. The context that body gets is then cancelled, and no
// more calls start. ForContext waits for those that have, and returns the first
// error, or the cause of ctx if that kept a call from starting.
func ForContext(ctx context.Context, on Runner, n int, body func(ctx context.Context, w *Worker, i int) error) error {
	var o outcome
	o.derive(ctx)
	defer o.cancel(nil)
	itemBody{o.ctx, func(w *Worker, lo, hi int, t watch) int {
		returned := false
		defer o.cancelUnless(&returned)
		for i := lo; i < hi && o.proceed(); i++ {
			if o.report(body(o.ctx, w, i)); t.asked() {
				hi = i + 1
			}
		}
		returned = true
		return hi
	}}.loop(on, 0, max(n, 0))
	return o.err()
}

// MapContext is [Map] with the errors and cancellation of [ForContext]. If it
// returns an error, it returns no results.
func MapContext[T, R any](ctx context.Context, on Runner, s []T, f func(ctx context.Context, w *Worker, v T) (R, error)) ([]R, error) {
	results := make([]R, len(s))
	err := ForContext(ctx, on, len(s), func(ctx context.Context, w *Worker, i int) (err error) {
		results[i], err = f(ctx, w, s[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}
