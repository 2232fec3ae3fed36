package poolsuite

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/taskpool"
)

// randomValues returns the same n values as the function of that name in main.rs.
func randomValues(n int) []int64 {
	values, state := make([]int64, n), uint64(1)
	for i := range values {
		state = advance(state, 1)
		values[i] = int64(state ^ state>>32)
	}
	return values
}

// differences counts the places where two results differ. The algorithm cases have
// it as their checksum, against the result of plain serial code.
func differences[T comparable](got, want []T) uint64 {
	wrong := max(len(got), len(want))
	for i := range min(len(got), len(want)) {
		if got[i] == want[i] {
			wrong--
		}
	}
	return uint64(wrong)
}

// functionPeer makes a peer that times f on the case's input. It must agree with twin.
func functionPeer[T comparable](name string, input func(n int) []int64, f, twin func([]int64) []T) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		values := input(p.Get("n"))
		var got []T
		want := twin(values)
		return bench.Workload{
			Before: func() { got = nil },
			Run:    func() { got = f(values) },
			Check:  func(int) uint64 { return differences(got, want) },
		}
	}}
}

// inParts calls f on a goroutine for each processor, with an equal part of values.
func inParts[R any](values []int64, f func([]int64) R) []R {
	results := make([]R, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = f(values[i*len(values)/len(results) : (i+1)*len(values)/len(results)]) })
	}
	wg.Wait()
	return results
}

// algorithmPeers returns Weft, hand-written goroutines, rayon and the serial twin.
func algorithmPeers[T comparable](input func(n int) []int64, weft, goroutines, twin func([]int64) []T) []bench.Peer {
	return []bench.Peer{
		functionPeer(bench.Weft, input, weft, twin),
		functionPeer("goroutines", input, goroutines, twin),
		{Name: "rayon", Program: rayon},
		aside(functionPeer("serial", input, twin, twin)),
	}
}

func weftFilter(values []int64) []int64 {
	return taskpool.Filter(nil, values, func(_ *taskpool.Worker, v int64) bool { return v%2 == 0 })
}

func goroutinesFilter(values []int64) []int64 { return slices.Concat(inParts(values, serialFilter)...) }

func serialFilter(values []int64) []int64 {
	kept := make([]int64, 0, len(values))
	for _, v := range values {
		if v%2 == 0 {
			kept = append(kept, v)
		}
	}
	return kept
}

type histogram struct{ bins [1 << 16]uint32 }

// count is not inlined, so that every Go peer runs the same machine code.
//
//go:noinline
func (h *histogram) count(values []int64) *histogram {
	for _, v := range values {
		h.bins[uint16(v)]++
	}
	return h
}

func (h *histogram) add(other *histogram) *histogram {
	for bin, n := range &other.bins {
		h.bins[bin] += n
	}
	return h
}

func weftHistogram(values []int64) []uint32 {
	return taskpool.Fold(nil, len(values),
		func() *histogram { return new(histogram) },
		func(_ *taskpool.Worker, h *histogram, lo, hi int) *histogram { return h.count(values[lo:hi]) },
		(*histogram).add).bins[:]
}

func goroutinesHistogram(values []int64) []uint32 {
	parts := inParts(values, func(part []int64) *histogram { return new(histogram).count(part) })
	for _, h := range parts[1:] {
		parts[0].add(h)
	}
	return parts[0].bins[:]
}

func serialHistogram(values []int64) []uint32 { return new(histogram).count(values).bins[:] }

// haystack returns values of which the first zero is two fifths of the way along.
func haystack(n int) []int64 {
	values := randomValues(n)
	values[n*2/5], values[n*4/5] = 0, 0
	return values
}

// firstZero is not inlined, for the same reason as count.
//
//go:noinline
func firstZero(values []int64) int { return slices.Index(values, 0) }

func weftFindFirst(values []int64) []int {
	return []int{taskpool.Find(nil, len(values), func(_ *taskpool.Worker, lo, hi int) int { return firstZero(values[lo:hi]) })}
}

func weftFindFirstByItem(values []int64) []int {
	return []int{taskpool.IndexFunc(nil, values, func(_ *taskpool.Worker, v int64) bool { return v == 0 })}
}

// goroutinesFindFirst has its goroutines claim blocks in order until one has a match.
func goroutinesFindFirst(values []int64) []int {
	const block = 16384
	var next atomic.Int64
	var found atomic.Bool
	return []int{slices.Min(inParts(values, func([]int64) int {
		for !found.Load() {
			lo := int(next.Add(block)) - block
			if lo >= len(values) {
				break
			}
			if i := firstZero(values[lo:min(lo+block, len(values))]); i >= 0 {
				found.Store(true)
				return lo + i
			}
		}
		return len(values)
	}))}
}

func serialFindFirst(values []int64) []int { return []int{firstZero(values)} }
