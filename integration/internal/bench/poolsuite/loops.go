package poolsuite

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/panjf2000/ants/v2"
	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskpool"
)

// A loop is one library's way to run body over the indices below n. It does any
// set-up at once, and returns the function to time.
type loop func(n int, body func(lo, hi int)) (run func())

// A loopCase is work that any loop can do.
type loopCase func(bench.Params, loop) bench.Workload

// The peers need telling how many chunks to make for each processor: one where
// all indices cost the same and all threads start together, and many otherwise.
const (
	evenChunks = 1
	fineChunks = 32
)

func loopPeer(name string, c loopCase, l loop) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload { return c(p, l) }}
}

func loopPeers(c loopCase, chunksEach int) []bench.Peer {
	return []bench.Peer{
		loopPeer(bench.Weft, c, weftLoop),
		loopPeer("waitgroup", c, chunked(chunksEach, waitGroupAll)),
		loopPeer("errgroup", c, chunked(chunksEach, errGroupAll)),
		loopPeer("conc", c, chunked(chunksEach, concAll)),
		loopPeer("ants", c, chunked(chunksEach, antsAll)),
	}
}

func serial(c loopCase) bench.Peer {
	return loopPeer("serial", c, func(n int, body func(lo, hi int)) func() { return func() { body(0, n) } })
}

func weftLoop(n int, body func(lo, hi int)) func() {
	onWorker := func(_ *taskpool.Worker, lo, hi int) { body(lo, hi) }
	return func() { taskpool.For(nil, n, onWorker) }
}

// counterLoop has a goroutine for each processor take a few indices at a time.
func counterLoop(n int, body func(lo, hi int)) func() {
	const step = 8
	procs := runtime.GOMAXPROCS(0)
	return func() {
		var next atomic.Int64
		var wg sync.WaitGroup
		for range procs {
			wg.Go(func() {
				for hi := int(next.Add(step)); hi-step < n; hi = int(next.Add(step)) {
					body(hi-step, min(hi, n))
				}
			})
		}
		wg.Wait()
	}
}

func chunked(chunksEach int, runAll func(chunks []func())) loop {
	return func(n int, body func(lo, hi int)) func() {
		chunks := make([]func(), chunksEach*runtime.GOMAXPROCS(0))
		for i := range chunks {
			lo, hi := i*n/len(chunks), (i+1)*n/len(chunks)
			chunks[i] = func() { body(lo, hi) }
		}
		return func() { runAll(chunks) }
	}
}

func waitGroupAll(tasks []func()) {
	var wg sync.WaitGroup
	for _, task := range tasks {
		wg.Go(task)
	}
	wg.Wait()
}

func errGroupAll(tasks []func()) {
	var g errgroup.Group
	for _, task := range tasks {
		g.Go(func() error { task(); return nil })
	}
	must.Do(g.Wait())
}

func concAll(tasks []func()) { iter.ForEach(tasks, func(task *func()) { (*task)() }) }

func antsAll(tasks []func()) {
	var wg sync.WaitGroup
	wg.Add(len(tasks))
	for _, task := range tasks {
		must.Do(ants.Submit(func() { task(); wg.Done() }))
	}
	wg.Wait()
}
