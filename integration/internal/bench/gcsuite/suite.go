// Package gcsuite compares collectors on the same work in the same bytes of heap.
//
// The Go peer of each case is its definition, which the other peers repeat step
// for step. An operation starts with no live objects, except in full-trace and big-heap.
package gcsuite

import (
	"embed"
	"time"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

//go:embed peers
var sources embed.FS

var (
	bdwgc = collectors.Bdwgc(bench.Dir(sources, "peers"))
	jvm   = collectors.JVM(bench.Dir(sources, "peers"), 1.5) // faster than HotSpot's default split
)

// Suite returns the gc suite.
func Suite() bench.Suite {
	return bench.Suite{Name: "gc", Budget: 2 * time.Second, Cutoff: 40 * time.Second, Cases: []bench.Case{
		with(binaryTreesCase, weftBinaryTrees, goBinaryTrees, withObjects.peer("weft-objects", weftBinaryTrees)),
		with(gcbenchCase, weftGCBench, goGCBench),
		with(splayCase, weftSplay, goSplay),
		with(lruCase, weftLRU, goLRU),
		with(fullTraceCase, weftFullTrace, goFullTrace, withOneWorker.peer("weft-1-worker", weftFullTrace)),
		with(twoMutatorsCase, weftTwoMutators, goTwoMutators),
		manyHeapsCase,
		unlimited(bigHeapCase("big-heap", 1024), weftBigHeap, goBigHeap),
		unlimited(bigHeapCase("big-heap-200MiB", 200), weftBigHeap, nil),
		unlimited(bigHeapCase("big-heap-2GiB", 2048), weftBigHeap, nil),
		unlimited(fifoCase, weftFIFO, goFIFO),
		unlimited(persistentCase, weftPersistent, goPersistent),
		unlimited(ringCase, weftRing, goRing),
		unlimited(buffersCase, weftRing, goRing),
		unlimited(graphCase, weftWalk, goWalk),
	}}
}

func with(c bench.Case, weft weftCase, native func(bench.Params) bench.Workload, variants ...bench.Peer) bench.Case {
	c.Peers = append([]bench.Peer{plain.peer(bench.Weft, weft), collectors.Go(native), bdwgc, jvm}, variants...)
	c.Single = true
	return c
}

// unlimited sets Weft beside Go, if there is a Go peer, each with its own defaults.
func unlimited(c bench.Case, weft weftCase, native func(bench.Params) bench.Workload) bench.Case {
	if c.Peers, c.Single = []bench.Peer{plain.peer(bench.Weft, weft)}, true; native != nil {
		c.Peers = append(c.Peers, bench.Peer{Name: "go", Go: native})
	}
	return c
}

// treeSize is the number of nodes in a full binary tree. A leaf has depth zero.
func treeSize(depth int) int { return 2<<depth - 1 }
