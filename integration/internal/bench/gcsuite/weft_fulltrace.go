package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

func weftFullTrace(h *weftHeap, p bench.Params) bench.Workload {
	m := h.mutator()
	root := m.Root(weftShuffledGraph(h, m, p.Get("objects")))
	return bench.Workload{
		Run: func() { must.Get(0, m.Collect()) },
		Check: func(int) uint64 {
			var random collectors.Random
			sum, v := 0, root.Get()
			for range p.Get("walk") {
				v = v.Get(random.Below(2))
				sum += object.Payload[int](v)[0]
			}
			return uint64(sum)
		},
	}
}

func weftShuffledGraph(h *weftHeap, m *gccore.Mutator, n int) gccore.Ref {
	defer m.Scope().Close()
	vertex := h.define("vertex", 2, 8)
	array := m.Root(must.Get(m.Alloc(h.define("array", n, 0))))
	for i := range n {
		v := must.Get(m.Alloc(vertex))
		object.Payload[int](v)[0] = i
		m.Store(array.Get(), i, v)
	}
	var random collectors.Random
	all := array.Get()
	for i := range n {
		j := random.Below(i + 1)
		a, b := all.Get(i), all.Get(j)
		m.Store(all, i, b)
		m.Store(all, j, a)
	}
	for i := range n {
		m.Store(all.Get(i), left, all.Get(childIndex(2*i+1, n, &random)))
		m.Store(all.Get(i), right, all.Get(childIndex(2*i+2, n, &random)))
	}
	return all.Get(0)
}
