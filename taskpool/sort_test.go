package taskpool_test

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

// shapes give the ith of n keys.
var shapes = map[string]func(r *rand.Rand, i, n int) int64{
	"random":        func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) },
	"ascending":     func(_ *rand.Rand, i, n int) int64 { return int64(i - n/2) },
	"descending":    func(_ *rand.Rand, i, n int) int64 { return int64(n/2 - i) },
	"steps down":    func(_ *rand.Rand, i, _ int) int64 { return int64(-i / 3) },
	"equal":         func(*rand.Rand, int, int) int64 { return 7 },
	"few values":    func(r *rand.Rand, _, _ int) int64 { return r.Int64N(4) << 40 },
	"narrow":        func(r *rand.Rand, _, _ int) int64 { return r.Int64N(3000) - 1500 },
	"all scales":    func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) >> r.IntN(64) },
	"organ pipe":    func(_ *rand.Rand, i, n int) int64 { return int64(min(i, n-i)) },
	"last is least": func(_ *rand.Rand, i, n int) int64 { return int64((i + 1) % n) },
	"short tail": func(r *rand.Rand, i, n int) int64 {
		if i >= n-n/10 {
			i = r.IntN(n)
		}
		return int64(i / 2)
	},
	"nearly equal": func(r *rand.Rand, _, _ int) int64 {
		if r.IntN(100) == 0 {
			return int64(r.Uint64())
		}
		return 7
	},
	"extremes": func(r *rand.Rand, _, _ int) int64 {
		return []int64{math.MinInt64, -1, 0, math.MaxInt64}[r.IntN(4)] ^ r.Int64N(200)
	},
}

func keys(shape string, n int) []int64 {
	r, s := rand.New(rand.NewPCG(uint64(n), 5)), make([]int64, n)
	for i := range s {
		s[i] = shapes[shape](r, i, n)
	}
	return s
}

func inShapes(t *testing.T, test func(t *testing.T, keys []int64)) {
	lengths := []int{0, 1, 1024, 1025, 9001, 70_001}
	if testing.Short() {
		lengths = []int{1025, 33_000}
	}
	for shape := range shapes {
		for _, n := range lengths {
			t.Run(fmt.Sprint(shape, " ", n), func(t *testing.T) { test(t, keys(shape, n)) })
		}
	}
}

func convert[T any](keys []int64, f func(int64) T) []T {
	s := make([]T, len(keys))
	for i, k := range keys {
		s[i] = f(k)
	}
	return s
}

func checkSort[E cmp.Ordered](t *testing.T, p *taskpool.Pool, s []E) {
	t.Helper()
	want := slices.Sorted(slices.Values(s))
	taskpool.Sort(p, s)
	assert.Zero(t, slices.Compare(want, s), "%T", s) // for which NaNs are equal
}

func checkSortAs[E ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](t *testing.T, p *taskpool.Pool, keys []int64) {
	t.Helper()
	checkSort(t, p, convert(keys, func(k int64) E { return E(k) }))
}

func TestSortAgreesWithSlices(t *testing.T) {
	p := newPool(t, 3)
	inShapes(t, func(t *testing.T, keys []int64) {
		checkSortAs[int64](t, p, keys)
		checkSortAs[uint32](t, p, keys)
		checkSort(t, p, convert(keys, func(k int64) float64 { return float64(k) / 3 }))
		checkSort(t, p, convert(keys[:min(len(keys), 9001)], func(k int64) string { return fmt.Sprint(k) }))
	})
	checkSort(t, p, keys("all scales", scaled(1_000_000))) // whose buckets need buckets
}

func TestSortTakesEveryKindOfNumber(t *testing.T) {
	type named int16
	p := newPool(t, 2)
	for _, n := range []int{2000, 40_000} {
		keys := keys("random", n)
		for _, check := range []func(*testing.T, *taskpool.Pool, []int64){
			checkSortAs[int], checkSortAs[int8], checkSortAs[named], checkSortAs[int32], checkSortAs[uint],
			checkSortAs[uint8], checkSortAs[uint16], checkSortAs[uint64], checkSortAs[uintptr],
		} {
			check(t, p, keys)
		}
		// Random bits make NaNs of both signs, and subnormals.
		doubles := convert(keys, func(k int64) float64 { return math.Float64frombits(uint64(k)) })
		singles := convert(keys, func(k int64) float32 { return math.Float32frombits(uint32(k)) })
		for i, v := range []float64{math.Inf(1), math.NaN(), 0, math.Copysign(0, -1), math.Inf(-1), -math.NaN()} {
			doubles[i], singles[i] = v, float32(v)
		}
		doubles[10], singles[10] = math.Float64frombits(math.MaxInt64), math.Float32frombits(math.MaxInt32)
		checkSort(t, p, doubles)
		checkSort(t, p, singles)
	}
}

type entry struct {
	key   int64
	place int
}

func byKey(a, b entry) int   { return cmp.Compare(a.key, b.key) }
func byPlace(a, b entry) int { return a.place - b.place }

func entries(keys []int64) []entry {
	s := make([]entry, len(keys))
	for i, k := range keys {
		s[i] = entry{k, i}
	}
	return s
}

func TestSortsByAComparisonAgreeWithSlices(t *testing.T) {
	p, alone := newPool(t, 3), newPool(t, 1)
	alone.Close()
	inShapes(t, func(t *testing.T, keys []int64) {
		want, stable, unstable, again := entries(keys), entries(keys), entries(keys), entries(keys)
		slices.SortFunc(want, func(a, b entry) int { return cmp.Or(byKey(a, b), byPlace(a, b)) })
		taskpool.SortStableFunc(p, stable, byKey)
		require.True(t, slices.Equal(want, stable))

		taskpool.SortFunc(p, unstable, byKey)
		taskpool.SortFunc(alone, again, byKey)
		require.True(t, slices.IsSortedFunc(unstable, byKey))
		require.True(t, slices.Equal(unstable, again), "the order of equals depends on scheduling")
		slices.SortFunc(unstable, byPlace)
		require.True(t, slices.Equal(entries(keys), unstable))
	})
}

var comparisonSorts = map[string]func(taskpool.Runner, []entry, func(a, b entry) int){
	"SortFunc": taskpool.SortFunc[[]entry], "SortStableFunc": taskpool.SortStableFunc[[]entry],
}

func TestSortsCompareFewTimes(t *testing.T) {
	const n = 1 << 15
	p := newPool(t, 2)
	for name, sort := range comparisonSorts {
		for shape := range shapes {
			most := 2 * n * bits.Len(n)
			switch {
			case shape == "ascending", shape == "descending", shape == "equal", shape == "last is least":
				most = 2 * n
			case shape == "few values" && name == "SortFunc":
				most = 8 * n
			}
			var compared atomic.Int64
			sort(p, entries(keys(shape, n)), func(a, b entry) int {
				compared.Add(1)
				return byKey(a, b)
			})
			assert.LessOrEqual(t, int(compared.Load()), most, "%s of %s", name, shape)
		}
	}
}

func TestABadComparisonLosesNoElement(t *testing.T) {
	p, keys := newPool(t, 2), keys("random", 20_000)
	for name, sort := range comparisonSorts {
		whole := func(s []entry) bool { return slices.Equal(entries(keys), slices.SortedFunc(slices.Values(s), byPlace)) }
		s := entries(keys)
		sort(p, s, func(a, b entry) int { return int(a.key*3 ^ b.key) })
		assert.True(t, whole(s), "%s in no order", name)

		for _, last := range []int64{1000, 150_000, 240_000} {
			var compared atomic.Int64
			s = entries(keys)
			assert.ErrorIs(t, catch(t, func() {
				sort(p, s, func(a, b entry) int {
					if compared.Add(1) == last {
						plantedPanic()
					}
					return byKey(a, b)
				})
			}), errPlanted)
			assert.True(t, whole(s), "%s after a panic", name)
		}
	}
}
