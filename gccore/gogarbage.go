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
	bytes  atomic.Int64
	passed atomic.Int64 // bytes, when Go's heap was last found too large to collect
}

// uncharge takes back a charge for Go memory.
func (h *Heap) uncharge(bytes int) {
	h.pool.Reserve(-bytes)
	h.goGarbage.bytes.Add(int64(bytes))
}

// minGoGarbage is the least that is worth a look.
const minGoGarbage = 512 << 10

// shedGoGarbage has Go collect, if the heap and its garbage together are over the limit.
func (h *Heap) shedGoGarbage() {
	g, limit := &h.goGarbage, h.options.Limit
	garbage, slack := int(g.bytes.Load()), minGoGarbage+limit/64
	if limit == 0 || garbage < slack || garbage < 2*int(g.passed.Load()) {
		return
	}
	usage := h.pool.Usage()
	if usage.Committed+usage.Charged+garbage-slack <= limit {
		return
	}
	switch heap := readGoHeap(); {
	case heap.resident < garbage: // Go has collected since, or the charges stood for nothing
		g.bytes.Store(int64(heap.resident / 2))
	case heap.worthCollecting(garbage):
		g.bytes.Store(0)
		g.passed.Store(0)
		debug.FreeOSMemory()
	default:
		g.passed.Store(int64(garbage))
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
