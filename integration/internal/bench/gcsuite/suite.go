// Package gcsuite compares collectors on the same work in the same bytes of heap.
//
// The Go peer of each case is its definition, which the other peers repeat step
// for step. An operation starts with no live objects, except in full-trace.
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
	jvm   = collectors.JVM(bench.Dir(sources, "peers"), 1) // faster here than the default of 2
)

// Suite returns the gc suite.
func Suite() bench.Suite {
	return bench.Suite{Name: "gc", Budget: 2 * time.Second, Cutoff: 40 * time.Second, Cases: []bench.Case{
		with(binaryTreesCase, collectors.Go(goBinaryTrees), bdwgc, jvm),
		with(gcbenchCase, collectors.Go(goGCBench), bdwgc, jvm),
		with(splayCase, collectors.Go(goSplay), bdwgc, jvm),
		with(lruCase, collectors.Go(goLRU), bdwgc, jvm),
		with(fullTraceCase, collectors.Go(goFullTrace), bdwgc, jvm),
		with(twoMutatorsCase, collectors.Go(goTwoMutators), bdwgc, jvm),
	}}
}

func with(c bench.Case, peers ...bench.Peer) bench.Case {
	c.Peers, c.Single = peers, true
	return c
}

// treeSize is the number of nodes in a full binary tree. A leaf has depth zero.
func treeSize(depth int) int { return 2<<depth - 1 }
