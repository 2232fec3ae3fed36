package poolsuite

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/sourcegraph/conc/stream"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskpool"
)

// An orderedMap is one library's way to pass f of each item to emit, in order.
type orderedMap func(items iter.Seq[int64], f func(int64) uint64, emit func(uint64))

func streamPeer(name string, m orderedMap) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		steps := p.Get("steps")
		through := func(m orderedMap) func([]int64) []uint64 {
			return func(values []int64) []uint64 {
				results := make([]uint64, 0, len(values))
				m(slices.Values(values),
					func(v int64) uint64 { return advance(uint64(v), steps) },
					func(r uint64) { results = append(results, r) })
				return results
			}
		}
		return functionPeer(name, randomValues, through(m), through(serialMap)).Go(p)
	}}
}

func streamPeers() []bench.Peer {
	return []bench.Peer{
		streamPeer(bench.Weft, weftMap), streamPeer("conc", concMap),
		streamPeer("channels", channelMap), streamPeer("serial", serialMap),
	}
}

func serialMap(items iter.Seq[int64], f func(int64) uint64, emit func(uint64)) {
	for v := range items {
		emit(f(v))
	}
}

func weftMap(items iter.Seq[int64], f func(int64) uint64, emit func(uint64)) {
	task := func(_ context.Context, _ *taskpool.Worker, v int64) (uint64, error) { return f(v), nil }
	for r, err := range taskpool.MapSeq(context.Background(), nil, items, task) {
		must.Do(err)
		emit(r)
	}
}

func concMap(items iter.Seq[int64], f func(int64) uint64, emit func(uint64)) {
	s := stream.New().WithMaxGoroutines(runtime.GOMAXPROCS(0))
	for v := range items {
		s.Go(func() stream.Callback {
			r := f(v)
			return func() { emit(r) }
		})
	}
	s.Wait()
}

// channelMap deals the items to a goroutine for each processor, and collects their
// results in the same rotation.
func channelMap(items iter.Seq[int64], f func(int64) uint64, emit func(uint64)) {
	const buffer = 256
	procs := runtime.GOMAXPROCS(0)
	ins, outs := make([]chan int64, procs), make([]chan uint64, procs)
	for i := range procs {
		ins[i], outs[i] = make(chan int64, buffer), make(chan uint64, buffer)
		go func() {
			defer close(outs[i])
			for v := range ins[i] {
				outs[i] <- f(v)
			}
		}()
	}
	go func() {
		i := 0
		for v := range items {
			ins[i%procs] <- v
			i++
		}
		for _, in := range ins {
			close(in)
		}
	}()
	for i := 0; ; i++ {
		r, ok := <-outs[i%procs]
		if !ok {
			return
		}
		emit(r)
	}
}
