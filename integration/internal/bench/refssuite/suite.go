// Package refssuite compares the cost of weak references, finalizers and weak
// tables, in the same bytes of heap.
//
// The Go peer of each case is its definition, which the other peers repeat step
// for step. Before each operation, untimed, a peer collects what the last left.
package refssuite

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
	jvm   = collectors.JVM(bench.Dir(sources, "peers"), 2)
)

// Suite returns the refs suite.
func Suite() bench.Suite {
	return bench.Suite{Name: "refs", Budget: 3 * time.Second, Cutoff: 30 * time.Second, Cases: []bench.Case{
		with(weakCase, weft(weftWeak), collectors.Go(goWeak), jvm),
		with(finalizeCase, weft(weftFinalize), collectors.Go(goFinalize), bdwgc, jvm),
		with(weakTableCase, weft(weftWeakTable), collectors.Go(goWeakTable), jvm),
		chainCase,
		oldWeakCase,
	}}
}

func with(c bench.Case, peers ...bench.Peer) bench.Case {
	c.Peers, c.Single = peers, true
	return c
}

const objects = 1_000_000

// What things count for in a live size. A record is a collector's own note of a
// weak reference, a finalizer or a table entry, wherever it keeps that.
var (
	slotSize   = 8
	itemSize   = collectors.Size(0, 16)
	recordSize = collectors.Size(4, 0)
)

// The checksum adds the ids of the survivors, and one for each cleared reference.
var weakCase = bench.Case{
	Name:   "weak",
	Params: bench.Params{"objects": objects},
	Live:   objects * (itemSize + recordSize + 2*slotSize),
	Want:   objects/2*(objects/2-1) + objects/2,
}

// The checksum adds the ids that the finalizers are given.
var finalizeCase = bench.Case{
	Name:   "finalize",
	Params: bench.Params{"objects": objects},
	Live:   objects * (itemSize + recordSize + slotSize),
	Want:   objects * (objects - 1) / 2,
}

// The checksum adds the ids of the values looked up, and the table's final size.
// Values are live until a collection finds their keys dead, so all count.
var weakTableCase = bench.Case{
	Name:   "weak-table",
	Params: bench.Params{"objects": objects},
	Live:   objects*(itemSize+recordSize+slotSize) + objects/2*(itemSize+slotSize),
	Want:   249_887_479_392,
}
