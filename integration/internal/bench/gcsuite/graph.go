package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

// A random walk on a graph gives each vertex that it leaves a new list of edges: the old ones
// shifted along, and one to a random vertex. The checksum adds the numbers of the vertices.
var graphCase = bench.Case{
	Name:   "graph",
	Params: bench.Params{"vertices": 200_000, "steps": 5_000_000},
	Want:   500_151_664_368,
}

const degree = 6

type walkVertex struct {
	edges  *[degree]*walkVertex
	number int
}

func goGraph(p bench.Params) bench.Workload {
	return bench.Checked(func() (sum int) {
		var random collectors.Random
		all := make([]*walkVertex, p.Get("vertices"))
		for i := range all {
			all[i] = &walkVertex{new([degree]*walkVertex), i}
		}
		at := all[0]
		for range p.Get("steps") {
			edges := new([degree]*walkVertex)
			copy(edges[1:], at.edges[:])
			edges[0] = all[random.Below(len(all))]
			at.edges = edges
			if at = edges[random.Below(degree)]; at == nil {
				at = edges[0]
			}
			sum += at.number
		}
		return sum
	})
}

func weftGraph(h *weftHeap, p bench.Params) bench.Workload {
	vertices := p.Get("vertices")
	m, array, node, list := h.mutator(), h.define("all", vertices, 0), h.define("vertex", 1, 8), h.define("edges", degree, 0)
	return bench.Checked(func() (sum int) {
		defer m.Scope().Close()
		var random collectors.Random
		all, at := m.Root(must.Get(m.Alloc(array))), m.Root(gccore.Nil)
		for i := range vertices {
			at.Set(must.Get(m.Alloc(node)))
			*at.Get().PayloadWord(0) = gccore.Word(i)
			edges := must.Get(m.Alloc(list))
			m.Store(at.Get(), 0, edges)
			m.Store(all.Get(), i, at.Get())
		}
		at.Set(all.Get().Get(0))
		for range p.Get("steps") {
			edges := must.Get(m.Alloc(list))
			for i, old := 1, at.Get().Get(0); i < degree; i++ {
				edges.Init(i, old.Get(i-1))
			}
			edges.Init(0, all.Get().Get(random.Below(vertices)))
			m.Store(at.Get(), 0, edges)
			next := edges.Get(random.Below(degree))
			if next == gccore.Nil {
				next = edges.Get(0)
			}
			at.Set(next)
			sum += int(*next.PayloadWord(0))
		}
		return sum
	})
}
