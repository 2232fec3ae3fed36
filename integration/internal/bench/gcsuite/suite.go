// Package gcsuite compares collectors on the same work: either in the same bytes of
// heap, or each with its own defaults and no limit.
//
// The Go peer of each case is its definition, which the other peers repeat step
// for step. Weft's peer is in weft_*.go for the cases with a limit, and beside the
// Go peer for the rest. An operation starts with no live objects, except in
// full-trace and big-heap.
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
	jvm   = collectors.JVM(bench.Dir(sources, "peers"), 1.5) // HotSpot is faster with this split than with its default
)

// Suite returns the gc suite.
func Suite() bench.Suite {
	return bench.Suite{Name: "gc", Budget: 2 * time.Second, Cutoff: 40 * time.Second, Cases: []bench.Case{
		limited(binaryTreesCase, weftBinaryTrees, goBinaryTrees, withObjects.peer("weft-objects", weftBinaryTrees)),
		limited(gcbenchCase, weftGCBench, goGCBench),
		limited(splayCase, weftSplay, goSplay),
		limited(lruCase, weftLRU, goLRU),
		limited(fullTraceCase, weftFullTrace, goFullTrace, withOneWorker.peer("weft-1-worker", weftFullTrace)),
		limited(twoMutatorsCase, weftTwoMutators, goTwoMutators),
		manyHeapsCase,
		unlimited(bigHeapCase("big-heap", 1024), weftBigHeap, goBigHeap),
		unlimited(bigHeapCase("big-heap-200MiB", 200), weftBigHeap, nil),
		unlimited(bigHeapCase("big-heap-2GiB", 2048), weftBigHeap, nil),
		unlimited(fifoCase, weftFIFO, goFIFO),
		unlimited(persistentCase, weftPersistent, goPersistent),
		unlimited(ringCase, weftRing, goRing),
		unlimited(buffersCase, weftRing, goRing),
		unlimited(graphCase, weftGraph, goGraph),
	}}
}

// limited sets Weft beside Go, bdwgc and HotSpot, all with the same limit.
func limited(c bench.Case, weft weftCase, goPeer func(bench.Params) bench.Workload, variants ...bench.Peer) bench.Case {
	c.Peers = append([]bench.Peer{plain.peer(bench.Weft, weft), collectors.Go(goPeer), bdwgc, jvm}, variants...)
	c.Single = true
	return c
}

// unlimited sets Weft beside Go, if there is a Go peer, each with its own defaults.
func unlimited(c bench.Case, weft weftCase, goPeer func(bench.Params) bench.Workload) bench.Case {
	c.Peers, c.Single = []bench.Peer{plain.peer(bench.Weft, weft)}, true
	if goPeer != nil {
		c.Peers = append(c.Peers, bench.Peer{Name: "go", Go: goPeer})
	}
	return c
}

// treeSize is the number of nodes in a full binary tree. A leaf has depth zero.
func treeSize(depth int) int { return 2<<depth - 1 }
