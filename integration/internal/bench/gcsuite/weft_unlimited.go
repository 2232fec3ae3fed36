package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
)

type weftTable struct {
	forest
	table gccore.Local
}

func weftBigHeap(h *weftHeap, p bench.Params) bench.Workload {
	m := h.mutator()
	return churnTable(&weftTable{forest{m, h.defineTree(8)}, m.Root(must(m.Alloc(h.define("table", p.Get("trees"), 0))))}, p)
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

func weftFIFO(h *weftHeap, p bench.Params) bench.Workload {
	nodes, length := p.Get("nodes"), p.Get("length")
	m, link := h.mutator(), h.define("link", 1, 8)
	return bench.Checked(func() (sum int) {
		defer m.Scope().Close()
		head := m.Root(must(m.Alloc(link)))
		tail := m.Root(head.Get())
		for i := 1; i < nodes; i++ {
			o := must(m.Alloc(link))
			*o.PayloadWord(0) = gccore.Word(i)
			m.Store(tail.Get(), 0, o)
			if tail.Set(o); i >= length {
				sum += int(*head.Get().PayloadWord(0))
				head.Set(head.Get().Get(0))
			}
		}
		return sum
	})
}
