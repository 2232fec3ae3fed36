package taskpool

import (
	"context"
	"fmt"
	"math"
	"math/bits"
)

// maxInPlace is the largest batch that a nested loop runs without a pace.
const maxInPlace = 512

// For calls body in parallel with ranges, each from lo up to but not including
// hi, that cover 0 to n once. It sizes the ranges as it runs.
func For(on Runner, n int, body func(w *Worker, lo, hi int)) {
	lo := 0
	if w, _ := on.(*Worker); w != nil {
		for step := largestBatch(n, w.pool.Threads()); step <= maxInPlace && lo < n && w.hasPlenty(); lo += step {
			body(w, lo, min(lo+step, n))
		}
	}
	call(on, lo, n, rangeBody(body))
}

type rangeBody func(w *Worker, lo, hi int)

func (b *rangeBody) run(w *Worker, lo, hi int) { (*b)(w, lo, hi) }

// Each calls body in parallel with the index and address of each element of s.
// Where the work on an element takes only nanoseconds, [For] is faster.
func Each[T any](on Runner, s []T, body func(w *Worker, i int, v *T)) {
	For(on, len(s), func(w *Worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			body(w, i, &s[i])
		}
	})
}

// Map returns f of each element of s, in order. It calls f in parallel.
func Map[T, R any](on Runner, s []T, f func(*Worker, T) R) []R {
	results := make([]R, len(s))
	For(on, len(s), func(w *Worker, lo, hi int) {
		out := results[lo:hi]
		for i, v := range s[lo:hi] {
			out[i] = f(w, v)
		}
	})
	return results
}

// For2D calls body in parallel with runs of a row, from x0 up to but not
// including x1, that cover a grid once. It panics if the number of points
// overflows an int.
func For2D(on Runner, width, height int, body func(w *Worker, x0, x1, y int)) {
	For(on, area(width, height), func(w *Worker, lo, hi int) {
		for x, y := lo%width, lo/width; lo < hi; x, y = 0, y+1 {
			run := min(width-x, hi-lo)
			body(w, x, x+run, y)
			lo += run
		}
	})
}

// For3D is [For2D] with a third dimension.
func For3D(on Runner, width, height, depth int, body func(w *Worker, x0, x1, y, z int)) {
	if width > 0 {
		For2D(on, width, area(height, depth), func(w *Worker, x0, x1, row int) {
			body(w, x0, x1, row%height, row/height)
		})
	}
}

func area(a, b int) int {
	if a <= 0 || b <= 0 {
		return 0
	}
	if high, low := bits.Mul(uint(a), uint(b)); high != 0 || low > math.MaxInt {
		panic(fmt.Sprintf("taskpool: a grid of %d × %d has too many points for an int", a, b))
	}
	return a * b
}

// ForContext calls body in parallel for each i from 0 up to n, until one call
// fails or ctx is done. The context that body gets is then cancelled, and no
// more calls start. ForContext waits for those that have, and returns the first
// error, or the cause of ctx if that kept a call from starting.
func ForContext(ctx context.Context, on Runner, n int, body func(ctx context.Context, w *Worker, i int) error) error {
	var o outcome
	o.derive(ctx)
	defer o.cancel(nil)
	For(on, n, func(w *Worker, lo, hi int) {
		returned := false
		defer o.cancelUnless(&returned)
		for i := lo; i < hi && o.proceed(); i++ {
			o.report(body(o.ctx, w, i))
		}
		returned = true
	})
	return o.err()
}
