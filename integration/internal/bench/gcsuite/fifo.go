package gcsuite

import "example.com/weft.git/integration/internal/bench"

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
