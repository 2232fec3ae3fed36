package poolsuite

import (
	"slices"
	"time"

	"example.com/weft.git/integration/internal/bench"
)

// axpy is y += 2x, where x repeats 1, 2, 3, 4. With several callers, each has
// vectors of its own and runs the loop 32 times. The checksum is the sum of y after one loop.
func axpy(p bench.Params, l loop) bench.Workload {
	n, repeats := p.Get("n"), 1
	ys, callers := make([][]float32, p.Get("callers")), make([]func(), p.Get("callers"))
	if len(callers) > 1 {
		repeats = 32
	}
	for c := range callers {
		x, y := make([]float32, n), make([]float32, n)
		for i := range x {
			x[i] = float32(1 + i%4)
		}
		run := l(n, func(lo, hi int) { addScaled(y[lo:hi], x[lo:hi], 2) })
		ys[c], callers[c] = y, func() {
			for range repeats {
				run()
			}
		}
	}
	w := bench.Workload{
		Before: func() {
			for _, y := range ys {
				clear(y)
			}
		},
		Run: callers[0],
		Check: func(runs int) (sum uint64) {
			for _, y := range ys {
				for _, v := range y {
					sum += uint64(v) / uint64(runs*repeats)
				}
			}
			return sum
		},
	}
	if len(callers) > 1 {
		w.Run = func() { waitGroupAll(callers) }
	}
	return w
}

// addScaled is not inlined, so that every peer runs the same machine code.
//
//go:noinline
func addScaled(y, x []float32, a float32) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * v
	}
}

// skewed gives each index a number of steps that rises with its square.
func skewed(p bench.Params, l loop) bench.Workload {
	n, most := int64(p.Get("n")), int64(p.Get("steps"))
	steps := make([]int, n)
	for i := range n {
		steps[i] = int(most * i * i / (n * n))
	}
	return stepping(steps, l)
}

// even gives each index the same number of steps.
func even(p bench.Params, l loop) bench.Workload {
	return stepping(slices.Repeat([]int{p.Get("steps")}, p.Get("n")), l)
}

// cold is like even, but lets every thread fall asleep before each sample.
func cold(p bench.Params, l loop) bench.Workload {
	w := even(p, l)
	reset := w.Before
	w.Before = func() {
		reset()
		time.Sleep(10 * time.Millisecond)
	}
	return w
}

// stepping advances a random number generator for each index. Its checksum is
// the number of results that differ from those of a plain loop.
func stepping(steps []int, l loop) bench.Workload {
	got, want := make([]uint64, len(steps)), make([]uint64, len(steps))
	for i, n := range steps {
		want[i] = advance(uint64(i+1), n)
	}
	return bench.Workload{
		Before: func() { clear(got) },
		Run: l(len(steps), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				got[i] = advance(uint64(i+1), steps[i])
			}
		}),
		Check: func(int) uint64 { return differences(got, want) },
	}
}

// advance steps a linear congruential generator. Like addScaled, it is not inlined.
//
//go:noinline
func advance(state uint64, steps int) uint64 {
	for range steps {
		state = state*6364136223846793005 + 1442695040888963407
	}
	return state
}
