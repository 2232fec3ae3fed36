package ispcsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/ispcsuite/kernels"
	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskpool"
)

type number interface{ int32 | uint32 | float32 }

// allocate aligns to a page, as the peers do, so that the caches treat all alike.
func allocate[T number](n int) []T { return ispcbridge.MakeAligned[T](n, 4096) }

// writing is a workload whose checksum is the sum of out.
func writing[T number](out []T, run func()) bench.Workload {
	return bench.Workload{
		Before: func() { clear(out) },
		Run:    run,
		Check: func(int) (sum uint64) {
			for _, v := range out {
				sum += uint64(v)
			}
			return sum
		},
	}
}

// adding is a workload whose checksum is what each run adds to out.
func adding[T number](out []T, run func()) bench.Workload {
	w := writing(out, run)
	total := w.Check
	w.Check = func(runs int) uint64 {
		if sum := total(runs); sum%uint64(runs) == 0 {
			return sum / uint64(runs)
		}
		return 0
	}
	return w
}

func touch(p bench.Params) bench.Workload {
	tasks := p.Get("tasks")
	lines := allocate[uint32](16 * tasks)
	return adding(lines, func() { kernels.Touch(lines, int32(tasks)) })
}

func fib(p bench.Params) bench.Workload {
	n, result := int32(p.Get("n")), make([]int32, 1)
	return writing(result, func() { result[0] = kernels.Fib(n) })
}

func saxpy(p bench.Params) bench.Workload {
	n, tasks := p.Get("n"), int32(p.Get("tasks"))
	x, y := allocate[float32](n), allocate[float32](n)
	for i := range x {
		x[i] = float32(i % 4)
	}
	return adding(y, func() { kernels.Saxpy(y, x, int32(n), 2, tasks) })
}

func alternate(p bench.Params) bench.Workload {
	tasks, steps := int32(p.Get("tasks")), int32(p.Get("steps"))
	out := allocate[uint32](2 * int(tasks))
	return writing(out, func() {
		kernels.Churn(out, tasks, 1)
		kernels.Churn(out[tasks:], tasks, steps)
	})
}

func phases(p bench.Params) bench.Workload {
	tasks, steps, rounds := int32(p.Get("tasks")), int32(p.Get("steps")), int32(p.Get("rounds"))
	out := allocate[uint32](int(tasks * rounds))
	return writing(out, func() { kernels.Phases(out, tasks, steps, rounds) })
}

func mandelbrot(draw func(counts []int32, width, height, limit, tasks int32)) func(bench.Params) bench.Workload {
	return func(p bench.Params) bench.Workload {
		width, height, limit, tasks := p.Get("width"), p.Get("height"), p.Get("limit"), p.Get("tasks")
		counts := allocate[int32](width * height)
		return writing(counts, func() { draw(counts, int32(width), int32(height), int32(limit), int32(tasks)) })
	}
}

// scalarMandelbrot is the kernel's twin. It runs on the same pool, so the ratio
// between them is what SIMD gains. Its conversions forbid fused multiply-adds.
func scalarMandelbrot(counts []int32, width, height, limit, _ int32) {
	const step = 1.0 / 512
	taskpool.For(nil, int(height), func(_ *taskpool.Worker, lo, hi int) {
		for y := lo; y < hi; y++ {
			row, ci := counts[y*int(width):][:width], float32(y)*step-1
			for x := range row {
				cr := float32(x)*step - 2
				zr, zi, i := cr, ci, int32(0)
				for ; i < limit; i++ {
					rr, ii := float32(zr*zr), float32(zi*zi)
					if rr+ii > 4 {
						break
					}
					zr, zi = rr-ii+cr, float32(2*zr*zi)+ci
				}
				row[x] = i
			}
		}
	})
}
