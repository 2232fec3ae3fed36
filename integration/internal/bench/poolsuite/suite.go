// Package poolsuite times taskpool beside goroutine libraries, rayon and TBB.
package poolsuite

import (
	"time"

	"example.com/weft.git/integration/internal/bench"
)

// Suite returns the pool suite.
func Suite() bench.Suite {
	return bench.Suite{
		Name: "pool", Rounds: 3, Budget: 1200 * time.Millisecond, Cutoff: 20 * time.Second,
		Cases: []bench.Case{
			{
				Name: "for-5us", Params: bench.Params{"n": 10_000, "callers": 1}, Want: 50_000, Target: 2,
				Peers: append(loopPeers(axpy, evenChunks), aside(serial(axpy))),
			},
			{
				Name: "for-50us", Params: bench.Params{"n": 100_000, "callers": 1}, Want: 500_000, Target: 1.7,
				Peers: append(loopPeers(axpy, evenChunks), aside(serial(axpy))),
			},
			{
				Name: "for-skewed", Params: bench.Params{"n": 4096, "steps": 4500}, Want: 0, Target: 0.97,
				Peers: append(loopPeers(skewed, fineChunks), loopPeer("counter", skewed, counterLoop), aside(serial(skewed))),
			},
			{
				Name: "for-cold", Params: bench.Params{"n": 4096, "steps": 300}, Want: 0, Target: 0.97, Single: true,
				Peers: append(loopPeers(cold, fineChunks), loopPeer("counter", cold, counterLoop), aside(serial(cold))),
			},
			{
				Name: "for-busy", Params: bench.Params{"n": 100_000, "callers": 16}, Want: 16 * 500_000, Target: 0.95,
				Peers: append(loopPeers(axpy, evenChunks), serial(axpy)),
			},
			{Name: "fib", Params: bench.Params{"n": 30}, Want: 832_040, Target: 2, Peers: forkPeers(weftFib)},
			{
				Name: "tree-sum", Params: bench.Params{"n": 4_000_000}, Want: 4_000_000 * 4_000_001 / 2, Target: 1.3,
				Peers: forkPeers(weftTreeSum),
			},
			{Name: "spawn", Params: bench.Params{"n": 1_000_000}, Want: 1_000_000, Target: 4, Peers: spawnPeers()},
		},
	}
}

func aside(p bench.Peer) bench.Peer {
	p.Aside = true
	return p
}
