package gcsuite

import (
	"time"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

const (
	smallDepth   = 5
	bigHeapSteps = 1_000_000 // for each GiB
	shortLived   = 10        // trees in each step
)

// bigHeapCase keeps a table of small trees, mib MiB in all, with no limit. Each step
// replaces a random one, and makes ten that die at once. Filling the table is not timed.
// The checksum counts the nodes of every tree that dies.
func bigHeapCase(name string, mib int) bench.Case {
	trees := mib << 20 / (treeSize(smallDepth) * collectors.Size(2, 8))
	steps := bigHeapSteps * mib / 1024
	return bench.Case{
		Name:   name,
		Params: bench.Params{"trees": trees, "steps": steps},
		Want:   uint64(steps * (1 + shortLived) * treeSize(smallDepth)),
	}
}

// A treeTable is one collector's part of the case. Both calls return the size of the
// tree that dies.
type treeTable interface {
	replace(i int) int // puts a new tree in entry i
	temporary() int    // makes a tree and drops it
}

// churnTable is the workload. It also reports the longest stall, which is the longest step.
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

type goTable []*paddedTree

func goBigHeap(p bench.Params) bench.Workload { return churnTable(make(goTable, p.Get("trees")), p) }

func (t goTable) replace(i int) (nodes int) {
	if t[i] != nil {
		nodes = t[i].count()
	}
	t[i] = bottomUp(smallDepth)
	return nodes
}

func (goTable) temporary() int { return bottomUp(smallDepth).count() }

type weftTable struct {
	forest
	table gccore.Local
}

func weftBigHeap(h *weftHeap, p bench.Params) bench.Workload {
	m := h.mutator()
	return churnTable(&weftTable{forest{m, h.defineTree(8)}, m.Root(must.Get(m.Alloc(h.define("table", p.Get("trees"), 0))))}, p)
}

func (t *weftTable) replace(i int) (nodes int) {
	if old := t.table.Get().Get(i); old != gccore.Nil {
		nodes = countNodes(old)
	}
	tree := t.bottomUp(smallDepth)
	t.m.Store(t.table.Get(), i, tree)
	return nodes
}

func (t *weftTable) temporary() int { return countNodes(t.bottomUp(smallDepth)) }
