package gcsuite

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

// At full size each case takes seconds, and the harness checks it against a constant.
func TestWeftPeersAgreeWithTheGoPeers(t *testing.T) {
	for name, c := range map[string]struct {
		weft   weftCase
		goPeer func(bench.Params) bench.Workload
		params bench.Params
	}{
		"binary-trees": {weftBinaryTrees, goBinaryTrees, bench.Params{"depth": 10}},
		"two-mutators": {weftTwoMutators, goTwoMutators, bench.Params{"depth": 10}},
		"gcbench":      {weftGCBench, goGCBench, bench.Params{"depth": 10, "array": 5000}},
		"splay":        {weftSplay, goSplay, bench.Params{"nodes": 100, "depth": 2, "steps": 2000}},
		"lru":          {weftLRU, goLRU, bench.Params{"entries": 100, "buckets": 128, "keys": 400, "requests": 5000}},
		"full-trace":   {weftFullTrace, goFullTrace, bench.Params{"objects": 5000, "walk": 500}},
		"big-heap":     {weftBigHeap, goBigHeap, bench.Params{"trees": 50, "steps": 200}},
		"fifo":         {weftFIFO, goFIFO, bench.Params{"nodes": 5000, "length": 100}},
		"persistent":   {weftPersistent, goPersistent, bench.Params{"keys": 100, "updates": 2000, "versions": 8}},
		"ring":         {weftRing, goRing, bench.Params{"messages": 5000, "length": 100, "least": 16, "most": 256}},
		"graph":        {weftGraph, goGraph, bench.Params{"vertices": 200, "steps": 5000}},
	} {
		t.Run(name, func(t *testing.T) {
			heap := must.Get(gccore.New(gccore.Options{}))
			defer heap.Close()
			checksum := func(w bench.Workload) uint64 { w.Run(); return w.Check(1) }
			want := checksum(c.goPeer(c.params))
			assert.NotZero(t, want)
			assert.Equal(t, want, checksum(c.weft(&weftHeap{Heap: heap}, c.params)))
		})
	}
}
