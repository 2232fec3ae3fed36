package gcsuite

import (
	"time"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const (
	smallDepth   = 5
	bigHeapSteps = 1_000_000
	shortLived   = 10 // trees in each step
)

// A table holds so many MiB of small trees, with no limit. Each step replaces a random
// one, and makes ten that die at once. Filling the table is not timed. The checksum counts
// the nodes of every tree that dies.
func bigHeapCase(name string, mib int) bench.Case {
	trees := mib << 20 / (treeSize(smallDepth) * collectors.Size(2, 8))
	steps := bigHeapSteps * mib / 1024
	return bench.Case{
		Name:   name,
		Params: bench.Params{"trees": trees, "steps": steps},
		Want:   uint64(steps * (1 + shortLived) * treeSize(smallDepth)),
	}
}

// A treeTable is one collector's part of the case. Both calls return a count of nodes.
type treeTable interface {
	replace(i int) int
	temporary() int
}

// churnTable also reports the longest stall: the longest time between two steps.
func churnTable(table treeTable, p bench.Params) bench.Workload {
	var random collectors.Random
	var longest time.Duration
	trees := p.Get("trees")
	for i := range trees {
		table.replace(i)
	}
	w := bench.Checked(func() (nodes int) {
		start := time.Now()
		var last time.Duration
		longest = 0
		for range p.Get("steps") {
			nodes += table.replace(random.Below(trees))
			for range shortLived {
				nodes += table.temporary()
			}
			now := time.Since(start)
			longest, last = max(longest, now-last), now
		}
		return nodes
	})
	w.Metrics = func() map[string]float64 { return map[string]float64{"longest stall, ms": longest.Seconds() * 1000} }
	return w
}

type goTable []*wideTree

func goBigHeap(p bench.Params) bench.Workload { return churnTable(make(goTable, p.Get("trees")), p) }

func (t goTable) replace(i int) (nodes int) {
	if t[i] != nil {
		nodes = t[i].count()
	}
	t[i] = bottomUp(smallDepth)
	return nodes
}

func (goTable) temporary() int { return bottomUp(smallDepth).count() }
