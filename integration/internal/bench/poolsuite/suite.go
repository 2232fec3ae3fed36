// Package poolsuite times taskpool beside goroutine libraries, rayon and TBB.
package poolsuite

import (
	"time"

	"example.com/weft.git/integration/internal/bench"
)

// Suite returns the pool suite.
func Suite() bench.Suite {
	return bench.Suite{
		Name: "pool", Rounds: 3, Warmup: bench.SpreadTime, Budget: 1200 * time.Millisecond, Cutoff: 20 * time.Second,
		Cases: []bench.Case{
			{
				Name: "for-5us", Params: bench.Params{"n": 10_000, "callers": 1}, Want: 50_000,
				Peers: append(loopPeers(axpy, evenChunks), aside(serial(axpy))),
			},
			{
				Name: "for-50us", Params: bench.Params{"n": 100_000, "callers": 1}, Want: 500_000,
				Peers: append(loopPeers(axpy, evenChunks), aside(serial(axpy))),
			},
			{
				Name: "for-skewed", Params: bench.Params{"n": 4096, "steps": 4500}, Want: 0,
				Peers: append(loopPeers(skewed, fineChunks), loopPeer("counter", skewed, counterLoop), aside(serial(skewed))),
			},
			{
				Name: "for-cold", Params: bench.Params{"n": 4096, "steps": 300}, Want: 0, Single: true,
				Peers: append(loopPeers(cold, fineChunks), loopPeer("counter", cold, counterLoop), aside(serial(cold))),
			},
			{
				Name: "for-busy", Params: bench.Params{"n": 100_000, "callers": 16}, Want: 16 * 500_000,
				Peers: append(loopPeers(axpy, evenChunks), serial(axpy)), // with no core idle, plain loops are a rival
			},
			{Name: "fib", Params: bench.Params{"n": 30}, Want: 832_040, Peers: forkPeers(weftFib)},
			{
				Name: "tree-sum", Params: bench.Params{"n": 4_000_000}, Want: 4_000_000 * 4_000_001 / 2,
				Peers: forkPeers(weftTreeSum),
			},
			{Name: "spawn", Params: bench.Params{"n": 1_000_000}, Want: 1_000_000, Peers: spawnPeers()},
			{
				Name: "bystander", Params: bench.Params{"n": 4096, "steps": 25_000}, Want: 0, Single: true,
				Peers: []bench.Peer{
					loopPeer(bench.Weft, bystander, weftLoop),
					loopPeer("errgroup", bystander, chunked(evenChunks, errGroupAll)),
				},
			},
			{
				Name: "hot-spot", Params: bench.Params{"n": 10_000, "hot": 8, "steps": 500_000}, Want: 10_008,
				Peers: hotSpotPeers(),
			},
			{Name: "sort", Params: bench.Params{"n": 10_000_000}, Want: 0, Single: true, Peers: sortPeers()},
			{Name: "sort-func", Params: bench.Params{"n": 2_000_000}, Want: 0, Single: true, Peers: sortFuncPeers()},
			{
				Name: "filter", Params: bench.Params{"n": 10_000_000}, Want: 0,
				Peers: algorithmPeers(randomValues, weftFilter, goroutinesFilter, serialFilter),
			},
			{
				Name: "histogram", Params: bench.Params{"n": 10_000_000}, Want: 0,
				Peers: algorithmPeers(randomValues, weftHistogram, goroutinesHistogram, serialHistogram),
			},
			{
				Name: "find-first", Params: bench.Params{"n": 10_000_000}, Want: 0,
				Peers: append(algorithmPeers(haystack, weftFindFirst, goroutinesFindFirst, serialFindFirst),
					functionPeer(bench.Weft+"-by-item", haystack, weftFindFirstByItem, serialFindFirst)),
			},
			{Name: "stream", Params: bench.Params{"n": 100_000, "steps": 1000}, Want: 0, Peers: streamPeers()},
		},
	}
}

func aside(p bench.Peer) bench.Peer {
	p.Aside = true
	return p
}
