package poolsuite

import (
	"sync"
	"sync/atomic"

	"github.com/panjf2000/ants/v2"
	"github.com/sourcegraph/conc"
	"golang.org/x/sync/errgroup"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskpool"
)

// spawnPeer times spawn, which runs a task n times in one group. An empty task
// leaves nothing to check, so each sample is followed by a run that counts.
func spawnPeer(name string, spawn func(n int, task func())) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		n := p.Get("n")
		return bench.Workload{
			Run: func() { spawn(n, func() {}) },
			Check: func(int) uint64 {
				var ran atomic.Uint64
				spawn(n, func() { ran.Add(1) })
				return ran.Load()
			},
		}
	}}
}

func spawnPeers() []bench.Peer {
	return []bench.Peer{
		spawnPeer(bench.Weft, func(n int, task func()) {
			var g taskpool.Group
			wrapped := func(*taskpool.Worker) error { task(); return nil }
			for range n {
				g.Go(wrapped)
			}
			must.Do(g.Wait())
		}),
		spawnPeer("waitgroup", func(n int, task func()) {
			var wg sync.WaitGroup
			for range n {
				wg.Go(task)
			}
			wg.Wait()
		}),
		spawnPeer("errgroup", func(n int, task func()) {
			var g errgroup.Group
			wrapped := func() error { task(); return nil }
			for range n {
				g.Go(wrapped)
			}
			must.Do(g.Wait())
		}),
		spawnPeer("conc", func(n int, task func()) {
			var wg conc.WaitGroup
			for range n {
				wg.Go(task)
			}
			wg.Wait()
		}),
		spawnPeer("ants", func(n int, task func()) {
			var wg sync.WaitGroup
			wg.Add(n)
			wrapped := func() { task(); wg.Done() }
			for range n {
				must.Do(ants.Submit(wrapped))
			}
			wg.Wait()
		}),
	}
}
