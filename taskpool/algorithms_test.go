package taskpool_test

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

// inSizes runs a test on seeded values of each size, on each kind of pool.
func inSizes(t *testing.T, test func(t *testing.T, p *taskpool.Pool, values []int64)) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, n := range append([]int{8192, 8193, 16_384}, sizes...) {
			test(t, p, keys("random", n))
		}
	})
}

func TestFoldCountsEachIndexOnce(t *testing.T) {
	inSizes(t, func(t *testing.T, p *taskpool.Pool, values []int64) {
		count := func(_ *worker, bins []int, lo, hi int) []int {
			for _, v := range values[lo:hi] {
				bins[uint8(v)]++
			}
			return bins
		}
		var made atomic.Int32
		got := taskpool.Fold(p, len(values), func() []int {
			made.Add(1)
			return make([]int, 256)
		}, count, func(into, from []int) []int {
			for bin, n := range from {
				into[bin] += n
			}
			return into
		})
		require.Equal(t, count(nil, make([]int, 256), 0, len(values)), got)
		require.LessOrEqual(t, int(made.Load()), p.Threads())
	})
}

func TestFilterKeepsOrder(t *testing.T) {
	inSizes(t, func(t *testing.T, p *taskpool.Pool, values []int64) {
		for _, least := range []int64{math.MinInt64, 0, math.MaxInt64 - math.MaxInt64/2000, math.MaxInt64} {
			var calls atomic.Int64
			got := taskpool.Filter(p, values, func(_ *worker, v int64) bool {
				calls.Add(1)
				return v >= least
			})
			want := slices.DeleteFunc(slices.Clone(values), func(v int64) bool { return v < least })
			require.True(t, slices.Equal(want, got), "%d from %d", len(values), least)
			require.EqualValues(t, len(values), calls.Load())
		}
	})
}

func TestScanCombinesInOrder(t *testing.T) {
	type affine struct{ times, plus int64 } // composing these does not commute
	compose := func(f, g affine) affine { return affine{f.times * g.times, f.plus*g.times + g.plus} }
	inSizes(t, func(t *testing.T, p *taskpool.Pool, values []int64) {
		got := convert(values, func(v int64) affine { return affine{v | 1, v >> 7} })
		want := slices.Clone(got)
		for i := 1; i < len(want); i++ {
			want[i] = compose(want[i-1], want[i])
		}
		taskpool.Scan(p, got, compose)
		require.True(t, slices.Equal(want, got), "of %d", len(values))
	})
}

func TestAFloatScanIsTheSameEveryTime(t *testing.T) {
	scan := func(on taskpool.Runner) []float64 {
		s := convert(keys("all scales", 50_000), func(k int64) float64 { return float64(k) })
		taskpool.Scan(on, s, func(a, b float64) float64 { return a + b })
		return s
	}
	want := scan(nil)
	onPools(t, func(t *testing.T, p *taskpool.Pool) { require.True(t, slices.Equal(want, scan(p))) })
}

func TestSearchesFindTheFirstMatch(t *testing.T) {
	inSizes(t, func(t *testing.T, p *taskpool.Pool, values []int64) {
		for _, rarity := range []int64{1, 50, 5000, 60_000, math.MaxInt64} {
			matches := func(v int64) bool { return v%rarity == 0 }
			byItem := func(_ *worker, v int64) bool { return matches(v) }
			want := slices.IndexFunc(values, matches)
			require.Equal(t, want, taskpool.IndexFunc(p, values, byItem))
			require.Equal(t, want >= 0, taskpool.ContainsFunc(p, values, byItem))
			require.Equal(t, want, taskpool.Find(p, len(values), func(_ *worker, lo, hi int) int {
				return slices.IndexFunc(values[lo:hi], matches)
			}))
		}
	})
}

// These fail by hanging.
func TestAMatchEndsAnEndlessSearch(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		const match = 123_456
		for range 40 { // enough for a streak
			assert.Equal(t, match, taskpool.Find(p, math.MaxInt, func(_ *worker, lo, hi int) int {
				if lo <= match && match < hi {
					return match - lo
				}
				return -1
			}))
			assert.True(t, taskpool.ContainsFunc(p, make([]struct{}, math.MaxInt), func(*worker, struct{}) bool { return true }))
		}
	})
}

func TestFindRefusesAnIndexOutsideItsRange(t *testing.T) {
	assert.Equal(t, -1, taskpool.Find(nil, -5, nil))
	assert.ErrorContains(t, catch(t, func() { taskpool.Find(nil, 1, func(_ *worker, _, hi int) int { return hi }) }),
		"returned 1 for the range from 0 to 1; it must return a distance from lo, or -1")
	for _, match := range []int{1, 3, 40, 700, 5000} {
		assert.ErrorContains(t, catch(t, func() {
			taskpool.Find(nil, 100_000, func(_ *worker, lo, hi int) int {
				if lo <= match && match < hi {
					return match
				}
				return -1
			})
		}), "it must return a distance")
	}
}

func TestMapContextGivesAllResultsOrNone(t *testing.T) {
	inSizes(t, func(t *testing.T, p *taskpool.Pool, values []int64) {
		got, err := taskpool.MapContext(t.Context(), p, values, func(_ context.Context, _ *worker, v int64) (int64, error) { return ^v, nil })
		require.NoError(t, err)
		require.True(t, slices.Equal(convert(values, func(v int64) int64 { return ^v }), got))
	})
	got, err := taskpool.MapContext(t.Context(), nil, []int{1}, func(context.Context, *worker, int) (int, error) { return 1, errPlanted })
	assert.Same(t, errPlanted, err)
	assert.Nil(t, got)
}

func TestAlgorithmsNestInABusyPool(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		each(p, 24, func(w *worker, i int) {
			n := 1 + i*i*20
			odd := taskpool.Filter(w, upTo(2*n), func(_ *worker, v int) bool { return v%2 == 1 })
			taskpool.Scan(w, odd, func(a, b int) int { return a + b })
			assert.Equal(t, n-1, taskpool.IndexFunc(w, odd, func(_ *worker, v int) bool { return v == n*n }))
			values := keys("random", n)
			taskpool.Sort(w, values)
			assert.True(t, slices.IsSorted(values))
		})
	})
}

func TestSmallCallsAllocateOnlyTheirResults(t *testing.T) {
	p := newPool(t, 1)
	p.Close() // a second thread would need an accumulator
	never := func(*worker, int) bool { return false }
	for _, n := range []int{1, 10, 1000} {
		s := upTo(n)
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			taskpool.Each(p, s, func(*worker, int, *int) {})
			taskpool.Fold(p, n, func() int { return 0 }, func(_ *worker, sum, lo, hi int) int { return sum + hi - lo }, nil)
			taskpool.IndexFunc(p, s, never)
			taskpool.Find(p, n, func(*worker, int, int) int { return -1 })
			taskpool.Scan(p, s, func(_, right int) int { return right })
		}), n)
		assert.EqualValues(t, 1, testing.AllocsPerRun(20, func() { taskpool.Map(p, s, never) }), n)
	}
}
