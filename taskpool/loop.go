package taskpool

import (
	"fmt"
	"math"
	"math/bits"
)

// For calls body in parallel with ranges, each from lo up to but not including
// hi, that cover 0 to n once. It sizes the ranges as it runs.
func For(on Runner, n int, body func(w *Worker, lo, hi int)) {
	ForCapped(on, n, math.MaxInt, body)
}

// ForCapped is [For] with no range longer than most. A range that has started
// cannot be divided, so use it where a few neighbouring indices may hold nearly
// all the cost, or where body has a buffer of a fixed size. It panics unless most
// is positive.
func ForCapped(on Runner, n, most int, body func(w *Worker, lo, hi int)) {
	if most < 1 {
		panic(fmt.Sprintf("taskpool: cannot cap a loop's ranges at %d indices; the cap must be at least 1", most))
	}
	if n <= 0 {
		return
	}
	pool, w := locate(on)
	g := rangeGrain(n, pool.width())
	g.first, g.most, g.limit = min(g.first, most), min(g.most, most), most
	lo := 0
	for step := g.most; step <= maxInPlace && lo < n && w.hasPlenty(); lo += step { // which needs no frame
		body(w, lo, min(lo+step, n))
		w.spend(step)
	}
	if lo < n {
		call(on, lo, n, g, (*rangeBody)(&body))
	}
}

type rangeBody func(w *Worker, lo, hi int)

func (b *rangeBody) run(w *Worker, lo, hi int) int {
	(*b)(w, lo, hi)
	return hi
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
