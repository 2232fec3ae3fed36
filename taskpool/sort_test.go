package taskpool_test

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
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
	"plateau":       func(_ *rand.Rand, i, n int) int64 { return int64(min(i, n/8) + max(i, n-n/8)) },
	"padded":        func(r *rand.Rand, i, n int) int64 { return r.Int64N(int64(max(n/8-i, 1))) },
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
	"one appended": func(r *rand.Rand, i, n int) int64 {
		if i == n-1 {
			i = r.IntN(n)
		}
		return int64(i)
	},
	"first is most":     func(_ *rand.Rand, i, n int) int64 { return int64((i + n - 1) % n) },
	"some changed":      func(r *rand.Rand, i, n int) int64 { return mostly(r, 99, i/2, r.IntN(n)) },
	"many changed":      func(r *rand.Rand, i, n int) int64 { return mostly(r, 94, i/2, r.IntN(n)) },
	"nearly descending": func(r *rand.Rand, i, n int) int64 { return mostly(r, 99, (n-i)/2, r.IntN(n)) },
	"jitter":            func(r *rand.Rand, i, _ int) int64 { return int64(i + r.IntN(16)) },
	"four runs":         func(_ *rand.Rand, i, n int) int64 { return int64(4 * i % n) },
	"nearly equal":      func(r *rand.Rand, _, _ int) int64 { return mostly(r, 99, 7, int(r.Uint64())) },
	"mostly equal":      func(r *rand.Rand, _, _ int) int64 { return mostly(r, 90, 7, int(r.Uint64())) },
	"half equal":        func(r *rand.Rand, _, _ int) int64 { return mostly(r, 50, 7, int(r.Uint64())) },
	"two values":        func(r *rand.Rand, _, _ int) int64 { return mostly(r, 80, 1<<30, -5) },
	"in rotation":       func(_ *rand.Rand, i, _ int) int64 { return int64(i%8) << 50 },
	"alternating":       func(_ *rand.Rand, i, _ int) int64 { return int64(i % 2) },
	"a hundred values":  func(r *rand.Rand, _, _ int) int64 { return r.Int64N(100) * 0x1234_5678_9abc },
	"power law":         func(r *rand.Rand, _, _ int) int64 { return int64(1 / (r.Float64()*r.Float64() + 1e-15)) },
	"extremes": func(r *rand.Rand, _, _ int) int64 {
		return []int64{math.MinInt64, -1, 0, math.MaxInt64}[r.IntN(4)] ^ r.Int64N(200)
	},
}

func mostly(r *rand.Rand, percent, usual, other int) int64 {
	if r.IntN(100) < percent {
		return int64(usual)
	}
	return int64(other)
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
	const n = 1<<15 + 1 // at which evenly spaced probes would see only one of alternating values
	p := newPool(t, 2)
	for name, sort := range comparisonSorts {
		for shape := range shapes {
			most := 2 * n * bits.Len(n)
			switch shape {
			case "ascending", "descending", "equal", "plateau", "last is least", "one appended":
				most = n + n/16
			case "nearly equal", "two values":
				if most = 3 * n; name == "SortFunc" {
					most = n + n/4
				}
			case "alternating":
				most = n * 5 / 3
			case "few values", "in rotation", "mostly equal":
				most = 5 * n
			case "some changed", "nearly descending", "first is most", "steps down":
				if name == "SortFunc" {
					most = 2 * n
				}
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

func bytesAllocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestANearlySortedOrFewValuedSliceOfNumbersNeedsNoBuffer(t *testing.T) {
	const n = 1 << 18
	p := newPool(t, 2)
	for _, shape := range []string{"one appended", "some changed", "nearly descending", "nearly equal", "mostly equal", "padded", "two values", "few values"} {
		s := keys(shape, n)
		assert.Less(t, bytesAllocated(func() { taskpool.Sort(p, s) }), 8*n/2, shape)
	}
}

func TestManyNumbersAreSortedInPlace(t *testing.T) {
	const n = 1 << 19
	p := newPool(t, 2)
	for _, shape := range []string{"random", "four runs", "organ pipe", "jitter"} {
		s := keys(shape, n+77)
		want := slices.Sorted(slices.Values(s))
		assert.Less(t, bytesAllocated(func() { taskpool.Sort(p, s) }), 8*n/2, shape)
		assert.True(t, slices.Equal(want, s), shape)
	}
}

func TestPassesOverClusteredNumbersShareTheirMemory(t *testing.T) {
	const n = 1 << 22
	p := newPool(t, 1)
	s := convert(keys("random", n), func(k int64) int64 { return k>>58<<58 | k&(1<<30-1) }) // 64 clusters
	assert.Less(t, bytesAllocated(func() { taskpool.Sort(p, s) }), 8*n/6)
	assert.True(t, slices.IsSorted(s))
}

func TestNumbersAreDistributedByAnyNumberOfWorkers(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, shape := range []string{"random", "all scales", "organ pipe", "half equal", "extremes"} {
			checkSort(t, p, keys(shape, 33_000+r.IntN(scaled(200_000))))
		}
	})
}

func TestABadComparisonLosesNoElement(t *testing.T) {
	p := newPool(t, 2)
	for _, shape := range []string{"random", "many changed", "short tail", "half equal", "mostly equal"} {
		keys := keys(shape, scaled(20_000))
		whole := func(s []entry) bool { return slices.Equal(entries(keys), slices.SortedFunc(slices.Values(s), byPlace)) }
		for name, sort := range comparisonSorts {
			// sortUntil compares truly so many times, and then calls bad. It counts the comparisons.
			sortUntil := func(s []entry, good int64, bad func(a, b entry) int) int64 {
				var compared atomic.Int64
				sort(p, s, func(a, b entry) int {
					if compared.Add(1) > good {
						return bad(a, b)
					}
					return byKey(a, b)
				})
				return compared.Load()
			}
			all := sortUntil(entries(keys), math.MaxInt64, nil)
			for _, good := range []int64{0, 200, all / 4, all / 2, all * 3 / 4, all - 100} {
				s := entries(keys)
				sortUntil(s, good, func(a, b entry) int { return (a.place*7^b.place)%3 - 1 })
				assert.True(t, whole(s), "%s of %s in no order", name, shape)

				s = entries(keys)
				assert.ErrorIs(t, catch(t, func() { sortUntil(s, good, func(_, _ entry) int { panic(errPlanted) }) }), errPlanted)
				assert.True(t, whole(s), "%s of %s after a panic", name, shape)
			}
		}
	}
}
