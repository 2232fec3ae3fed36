package block

import (
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
)

// goHeap describes Go's own heap, in bytes.
type goHeap struct{ objects, free, scannable, allocated int }

func readGoHeap() goHeap {
	s := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
		{Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(s[:])
	return goHeap{int(s[0].Value.Uint64()), int(s[1].Value.Uint64()), int(s[2].Value.Uint64()), int(s[3].Value.Uint64())}
}

func (g goHeap) resident() int { return g.objects + g.free }

// leastWorthFreeing keeps the work that Weft asks of Go in proportion to what it frees. A small VM
// in a large server must not have the whole server traced, or its free memory given back, again and
// again. What the heap itself is charged for does not count, or its limit could not hold.
func (g goHeap) leastWorthFreeing(charged, garbage int) int {
	return max((g.scannable-charged)/4, (g.resident()-charged-garbage)/16)
}

// WorthAGoCollection reports whether to ask for one that may free so many bytes outside Go's heap.
func WorthAGoCollection(bytes int) bool { return bytes >= readGoHeap().leastWorthFreeing(0, 0) }

// stranded is the free memory that Go would not give back, however it was asked.
var stranded atomic.Int64

// freeGoMemory has Go collect and give back all but slack of what is free, and returns what is left.
//
// On a busy machine, Go's background scavenger can race with that and write off 4 MiB of Go's heap as
// already given back, until something there is freed again. So this allocates, from Go's lowest free
// page up, and repeats. While other goroutines allocate, they see to that.
func freeGoMemory(slack int) goHeap {
	const piece, farthest = 64 << 10, 64 << 20
	for reach := 4 << 20; ; reach *= 4 {
		before := readGoHeap()
		debug.FreeOSMemory()
		after, known := readGoHeap(), int(stranded.Load())
		switch {
		case after.free <= known+slack || after.allocated-before.allocated > slack:
			stranded.Store(int64(min(known, after.free)))
			return after
		case reach > farthest:
			stranded.Store(int64(after.free))
			return after
		}
		pieces := make([]strings.Builder, reach/piece)
		for i := range pieces {
			pieces[i].Grow(piece) // unlike make, this touches no page
		}
	}
}
