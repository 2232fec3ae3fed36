package gccore

import (
	"runtime/debug"
	"runtime/metrics"
)

// A heap counts the Go memory that it has stopped charging for, such as dead host values.
// That memory stays in the process until Go collects it, and Go, which knows nothing of
// the limit, waits until its own heap has doubled. So the heap looks at Go's when the count
// reaches nextLook, which is put off while looks are in vain: where charges stand for
// nothing, or Go's heap is too large to collect for their sake.

// uncharge takes back a charge for Go memory.
func (h *Heap) uncharge(bytes int) {
	h.pool.Reserve(-bytes)
	h.goGarbage.Add(int64(bytes))
}

// shedGoGarbage has Go collect, if the heap, its garbage and the bytes that it is about to take are
// together over the limit. Bytes that it has no room for are not about to be taken.
func (h *Heap) shedGoGarbage(coming int) {
	limit := h.options.Limit
	garbage, slack := int(h.goGarbage.Load()), h.garbageSlack()
	if limit == 0 || garbage < max(slack, int(h.nextLook.Load())) {
		return
	}
	usage := h.pool.Usage()
	if coming <= usage.Spare && usage.Committed+usage.Charged+garbage-slack > limit-coming {
		h.collectGoGarbage()
	}
}

// garbageSlack returns the garbage that is never worth a collection of Go's.
func (h *Heap) garbageSlack() int { return 256<<10 + h.options.Limit/64 }

// collectGoGarbage has Go collect and give its memory back, if that is worth the work.
func (h *Heap) collectGoGarbage() {
	slack := h.garbageSlack()
	garbage, before := int(h.goGarbage.Load()), readGoHeap()
	if garbage < slack || !before.worthCollecting(garbage, h.pool.Usage().Charged) {
		h.nextLook.Store(int64(2 * garbage))
		return
	}
	h.goGarbage.Store(0)
	waited := int(h.nextLook.Swap(0))
	debug.FreeOSMemory()
	if after := readGoHeap(); before.objects-after.objects+max(0, before.free-after.free) < garbage/8 {
		// One vain look may be chance, as when Go has just collected, so the wait starts short.
		h.nextLook.Store(int64(min(max(4*waited, 2*slack), 64*slack)))
	}
}

// goHeap describes Go's own heap, in bytes.
type goHeap struct{ objects, free, scannable int }

func readGoHeap() goHeap {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples[:])
	return goHeap{int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64())}
}

// worthCollecting keeps the work that Weft asks of Go in proportion to what it frees.
// A small VM in a large server must not have the whole server traced again and again.
// What the heap itself is charged for does not count, or its limit could not hold.
func (g goHeap) worthCollecting(garbage, own int) bool { return g.scannable-own <= 4*garbage }
