package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

const fifoNodes, fifoLength = 50_000_000, 10_000

// Nodes pass through a linked queue, with no limit. One that leaves keeps its link, as in
// most queues that people write. The checksum adds the values of those that leave.
var fifoCase = bench.Case{
	Name:   "fifo",
	Params: bench.Params{"nodes": fifoNodes, "length": fifoLength},
	Want:   (fifoNodes - fifoLength) * (fifoNodes - fifoLength - 1) / 2,
}

type link struct {
	next  *link
	value int
}

func goFIFO(p bench.Params) bench.Workload {
	nodes, length := p.Get("nodes"), p.Get("length")
	return bench.Checked(func() (sum int) {
		head := new(link)
		for i, tail := 1, head; i < nodes; i++ {
			tail.next = &link{value: i}
			if tail = tail.next; i >= length {
				sum += head.value
				head = head.next
			}
		}
		return sum
	})
}

func weftFIFO(h *weftHeap, p bench.Params) bench.Workload {
	nodes, length := p.Get("nodes"), p.Get("length")
	m, link := h.mutator(), h.define("link", 1, 8)
	return bench.Checked(func() (sum int) {
		defer m.Scope().Close()
		head := m.Root(must.Get(m.Alloc(link)))
		tail := m.Root(head.Get())
		for i := 1; i < nodes; i++ {
			o := must.Get(m.Alloc(link))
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
