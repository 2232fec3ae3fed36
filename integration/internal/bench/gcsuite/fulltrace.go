package gcsuite

import (
	"runtime"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const tracedObjects = 20_000_000

// One full collection of a random graph. Building the graph is not timed, nor is
// the checksum, which is a random walk on it. The live size includes the array
// that building needs.
var fullTraceCase = bench.Case{
	Name:   "full-trace",
	Params: bench.Params{"objects": tracedObjects, "walk": 500_000},
	Live:   tracedObjects*collectors.Size(2, 8) + collectors.Size(tracedObjects, 0),
	Want:   5_000_321_153_234,
}

func goFullTrace(p bench.Params) bench.Workload {
	root := newShuffledGraph(p.Get("objects"))
	return bench.Workload{
		Run: runtime.GC,
		Check: func(int) uint64 {
			var random collectors.Random
			sum, v := 0, root
			for range p.Get("walk") {
				if random.Below(2) == 0 {
					v = v.left
				} else {
					v = v.right
				}
				sum += v.id
			}
			return uint64(sum)
		},
	}
}

type vertex struct {
	left, right *vertex
	id          int
}

// newShuffledGraph links n objects, in shuffled order, into a tree so that all are
// reachable. The fields that the tree leaves empty point anywhere.
func newShuffledGraph(n int) *vertex {
	var random collectors.Random
	all := make([]*vertex, n)
	for i := range all {
		all[i] = &vertex{id: i}
	}
	for i := range all {
		j := random.Below(i + 1)
		all[i], all[j] = all[j], all[i]
	}
	for i, v := range all {
		v.left = all[childIndex(2*i+1, n, &random)]
		v.right = all[childIndex(2*i+2, n, &random)]
	}
	return all[0]
}

func childIndex(i, n int, random *collectors.Random) int {
	if i < n {
		return i
	}
	return random.Below(n)
}
