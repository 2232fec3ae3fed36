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

// itemGrain is for a body that checks the watch after each of its n items.
func itemGrain(n int) grain { return grain{first: 1, most: n} }

// Each calls body in parallel with the index and address of each element of s.
// Slow elements spread over the threads wherever they lie. Where the work on an
// element takes only a nanosecond or two, [For] is faster.
func Each[T any](on Runner, s []T, body func(w *Worker, i int, v *T)) {
	call(on, 0, len(s), itemGrain(len(s)), &eachBody[T]{s, body})
}

type eachBody[T any] struct {
	s []T
	f func(*Worker, int, *T)
}

func (b *eachBody[T]) run(w *Worker, lo, hi int) int {
	s, f, t := b.s[:hi], b.f, w.watchItems(hi-lo)
	for i := lo; i < len(s); i++ {
		if f(w, i, &s[i]); t.asked() {
			return i + 1
		}
	}
	return hi
}

// Map returns f of each element of s, in order. It calls f in parallel.
func Map[T, R any](on Runner, s []T, f func(*Worker, T) R) []R {
	results := make([]R, len(s))
	call(on, 0, len(s), itemGrain(len(s)), &mapBody[T, R]{s, results, f})
	return results
}

type mapBody[T, R any] struct {
	s       []T
	results []R
	f       func(*Worker, T) R
}

func (b *mapBody[T, R]) run(w *Worker, lo, hi int) int {
	out, f, t := b.results[lo:hi], b.f, w.watchItems(hi-lo)
	for i, v := range b.s[lo:hi] {
		if out[i] = f(w, v); t.asked() {
			return lo + i + 1
		}
	}
	return hi
}

// ForContext calls body in parallel for each i from 0 up to n, until one call
// fails or ctx is done. The context that body gets is then cancelled, and no
// more calls start. ForContext waits for those that have, and returns the first
// error, or the cause of ctx if that kept a call from starting.
func ForContext(ctx context.Context, on Runner, n int, body func(ctx context.Context, w *Worker, i int) error) error {
	b := fallibleBody{f: body}
	b.derive(ctx)
	defer b.cancel(nil)
	call(on, 0, n, itemGrain(n), &b)
	return b.err()
}

type fallibleBody struct {
	outcome
	f func(context.Context, *Worker, int) error
}

func (b *fallibleBody) run(w *Worker, lo, hi int) int {
	t, returned := w.watchItems(hi-lo), false
	defer b.cancelUnless(&returned)
	for i := lo; i < hi && b.proceed(); i++ {
		if b.report(b.f(b.ctx, w, i)); t.asked() {
			hi = i + 1
		}
	}
	returned = true
	return hi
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
