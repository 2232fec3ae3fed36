package gccore

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// goGarbage counts the Go memory that a heap has stopped charging for, such as dead host
// values. That memory stays in the process until Go collects it, and Go, which knows
// nothing of the limit, waits until its own heap has doubled.
type goGarbage struct {
	bytes atomic.Int64
	// The next look comes at this many. It is put off while looks are in vain: where charges
	// stand for nothing, or Go's heap is too large to collect for their sake.
	nextLook atomic.Int64
}

// uncharge takes back a charge for Go memory.
func (h *Heap) uncharge(bytes int) {
	h.pool.Reserve(-bytes)
	h.goGarbage.bytes.Add(int64(bytes))
}

// shedGoGarbage has Go collect, if the heap and its garbage together are over the limit.
func (h *Heap) shedGoGarbage() {
	g, limit := &h.goGarbage, h.options.Limit
	garbage, slack := int(g.bytes.Load()), 256<<10+limit/64
	if limit == 0 || garbage < max(slack, int(g.nextLook.Load())) {
		return
	}
	usage := h.pool.Usage()
	if usage.Committed+usage.Charged+garbage-slack <= limit {
		return
	}
	before := readGoHeap()
	if !before.worthCollecting(garbage) {
		g.nextLook.Store(int64(2 * garbage))
		return
	}
	g.bytes.Store(0)
	g.nextLook.Store(0)
	debug.FreeOSMemory()
	if before.resident-readGoHeap().resident < garbage/8 {
		g.nextLook.Store(int64(min(2*garbage, 64*slack)))
	}
}

// goHeap describes Go's own heap, in bytes.
type goHeap struct{ resident, scannable int }

func readGoHeap() goHeap {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples[:])
	return goHeap{int(samples[0].Value.Uint64() + samples[1].Value.Uint64()), int(samples[2].Value.Uint64())}
}

// worthCollecting keeps the work that Weft asks of Go in proportion to what it frees.
// A small VM in a large server must not have the whole server traced again and again.
func (g goHeap) worthCollecting(garbage int) bool { return g.scannable <= 32*garbage }
