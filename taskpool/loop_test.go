package taskpool_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

var sizes = []int{0, 1, 2, 3, 7, 63, 64, 65, 1000, 4097, 100_003}

func requireAllOnes(t *testing.T, visits []int) {
	t.Helper()
	require.Equal(t, -1, slices.IndexFunc(visits, func(n int) bool { return n != 1 }), "of %d", len(visits))
}

func TestForCoversEachIndexOnce(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		check := func(on taskpool.Runner, n int) {
			visits := make([]int, n)
			taskpool.For(on, n, func(_ *worker, lo, hi int) {
				assert.Less(t, lo, hi)
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			})
			assert.Equal(t, -1, slices.IndexFunc(visits, func(n int) bool { return n != 1 }), "of %d", n)
		}
		for _, n := range sizes {
			check(p, n)
		}
		each(p, len(sizes), func(w *worker, i int) { check(w, sizes[i]) })
	})
}

func TestForCappedKeepsToItsCap(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		check := func(on taskpool.Runner, n, most int) {
			visits := make([]int, n)
			taskpool.ForCapped(on, n, most, func(_ *worker, lo, hi int) {
				if hi-lo > most {
					t.Errorf("%d to %d is over the cap of %d", lo, hi, most)
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			})
			assert.Equal(t, -1, slices.IndexFunc(visits, func(n int) bool { return n != 1 }), "of %d", n)
		}
		for _, most := range []int{1, 5, 300} {
			for _, n := range sizes {
				check(p, n, most)
			}
			for range 40 { // enough brief loops for a batch to be a thread's share
				check(p, 24, most)
			}
			each(p, len(sizes), func(w *worker, i int) { check(w, sizes[i], most) })
		}
	})
	assert.PanicsWithValue(t, "taskpool: cannot cap a loop's ranges at 0 indices; the cap must be at least 1", func() {
		taskpool.ForCapped(nil, 1, 0, nil)
	})
}

func TestForTakesAnyInt(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, n := range []int{math.MinInt, -1, math.MaxInt} {
			var covered atomic.Int64
			taskpool.For(p, n, func(_ *worker, lo, hi int) { covered.Add(int64(hi - lo)) })
			assert.EqualValues(t, max(n, 0), covered.Load())
		}
	})
}

func TestNilRunnersMeanTheDefaultPool(t *testing.T) {
	for _, on := range []taskpool.Runner{nil, (*taskpool.Pool)(nil), (*worker)(nil)} {
		before := taskpool.Default().Stats().Tasks
		each(on, 1, func(*worker, int) {})
		assert.Equal(t, before+1, taskpool.Default().Stats().Tasks)
	}
}

func TestGridsCoverEachPointOnce(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, g := range [][3]int{{1, 1, 1}, {5000, 1, 1}, {1, 5000, 1}, {1, 1, 5000}, {37, 41, 11}} {
			flat, solid := make([]int, g[0]*g[1]), make([]int, g[0]*g[1]*g[2])
			taskpool.For2D(p, g[0], g[1], func(_ *worker, x0, x1, y int) {
				row := flat[y*g[0]:][:g[0]]
				for x := x0; x < x1; x++ {
					row[x]++
				}
			})
			taskpool.For3D(p, g[0], g[1], g[2], func(_ *worker, x0, x1, y, z int) {
				row := solid[z*g[0]*g[1]:][:g[0]*g[1]][y*g[0]:][:g[0]]
				for x := x0; x < x1; x++ {
					row[x]++
				}
			})
			requireAllOnes(t, flat)
			requireAllOnes(t, solid)
		}
	})
}

func TestGridsRefuseBadSizes(t *testing.T) {
	never := func(*worker, int, int, int, int) { t.Error("the body ran") }
	for _, g := range [][3]int{{0, 4, 4}, {4, 4, 0}, {-2, -3, 1}, {1, -2, -3}, {0, math.MaxInt, math.MaxInt}} {
		taskpool.For3D(nil, g[0], g[1], g[2], never)
	}
	assert.PanicsWithValue(t, fmt.Sprintf("taskpool: a grid of %d × 2 has too many points for an int", math.MaxInt), func() {
		taskpool.For3D(nil, math.MaxInt, 2, 1, never)
	})
}

func TestMapKeepsOrder(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, n := range sizes {
			in, want := rand.New(rand.NewPCG(1, 2)).Perm(n), make([]float64, n)
			for i, v := range in {
				want[i] = float64(v) / 2
			}
			require.True(t, slices.Equal(want, taskpool.Map(p, in, func(_ *worker, v int) float64 { return float64(v) / 2 })))
		}
	})
}

func TestReduceMergesInOneFixedOrder(t *testing.T) {
	type span struct {
		lo, hi int
		shape  string
	}
	first := map[int]span{}
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, n := range append([]int{-1, 1_000_003, math.MaxInt}, sizes...) {
			got := taskpool.Reduce(p, n,
				func(_ *worker, lo, hi int) span { return span{lo, hi, fmt.Sprint(hi)} },
				func(a, b span) span {
					assert.Equal(t, a.hi, b.lo)
					return span{a.lo, b.hi, "(" + a.shape + " " + b.shape + ")"}
				})
			if _, ok := first[n]; !ok {
				first[n] = span{0, max(n, 0), got.shape}
			}
			require.Equal(t, first[n], got)
		}
	})
}

func TestAFloatSumIsTheSameEveryTime(t *testing.T) {
	random, values := rand.New(rand.NewPCG(3, 4)), make([]float64, 50_000)
	for i := range values {
		values[i] = math.Ldexp(random.NormFloat64(), random.IntN(40))
	}
	want := sum(nil, values)
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for range 20 {
			require.Equal(t, want, sum(p, values))
		}
	})
}

func TestForksReturnBothResults(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, f := range []func(*worker, int) int{fib, fibByJoin} {
			a, b := taskpool.Fork(p, f, 20, 19)
			assert.Equal(t, [2]int{6765, 4181}, [2]int{a, b})
		}
	})
}

func TestLoopsAndForksAllocateNothing(t *testing.T) {
	p := newPool(t, 1)
	p.Close() // a thief would need frames of its own at some point
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		taskpool.Fork(p, fib, 15, 15)
		taskpool.For(p, 100_000, func(*worker, int, int) {})
	}))
}

func TestScratchIsNeverShared(t *testing.T) {
	var counts taskpool.Scratch[int] // the race detector sees any sharing
	pools := []*taskpool.Pool{newPool(t, 2), newPool(t, 70)}
	each(nil, 16, func(_ *worker, i int) {
		each(pools[i%2], 1000, func(w *worker, _ int) { *counts.Get(w)++ })
	})
	total := 0
	for n := range counts.All() {
		total += *n
	}
	assert.Equal(t, 16_000, total)
	assert.PanicsWithValue(t, "taskpool: Scratch.Get needs a task's Worker, not nil; start the work with Run", func() { counts.Get(nil) })
}
