package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

const (
	batchSize = 32
	// A batch pushes the slots of objects up to this long, and queues the others.
	shortObject = packetSlots / batchSize
)

// planDelegate is specialised to the plan and the kind of trace by the data in
// [space.Trace] and in each block's Info, so it calls no space.
type planDelegate struct{ t *Tracer }

func (d planDelegate) TraceObject(q *trace.Queue, o object.Ref, id trace.Worker) object.Ref {
	old := raw.Addr(o)
	if old == 0 || old.Header()&raw.StateBits == d.t.Trace.Mark {
		return o
	}
	w := d.t.workers[id]
	now, first := d.t.Trace.Visit(old, space.Evacuating(old, &w.buffers))
	if first {
		w.admit(q, old, now)
	}
	return object.Ref(now)
}

func (d planDelegate) MayMoveObjects() bool { return d.t.Trace.Target != nil }

func (planDelegate) PostScanObject(o object.Ref) {
	if h := raw.Addr(o).Header(); h&raw.Large == 0 {
		block.MarkLines(raw.Addr(o), h.SmallSize())
	}
}

// traceSlots is the hot loop of a collection.
//
// Go cannot prefetch, but a processor overlaps the cache misses of loads that no
// branch waits for. So each batch first loads all its headers and only then
// looks at them.
func (d planDelegate) traceSlots(w *worker) {
	var batch [batchSize]raw.Addr
	for budget := stepSize; budget > 0 && w.top > 0; {
		w.makeRoom()
		n := min(w.top, batchSize)
		w.top -= n
		budget -= n
		var warmth raw.Header
		for i, slot := range w.stack[w.top:][:n] {
			batch[i%batchSize] = slot
			warmth |= raw.Addr(slot.Load() & raw.AddrBits).Header()
		}
		w.warmth = warmth
		d.traceBatch(w, batch[:n])
	}
}

// traceBatch is TraceObject, the scan and PostScanObject in one, for the common
// object: short, and laid out as data.
func (d planDelegate) traceBatch(w *worker, batch []raw.Addr) {
	t := d.t
	policy := &t.Trace
	for _, slot := range batch {
		word := slot.Load()
		old := raw.Addr(word & raw.AddrBits)
		o, h := old, old.Header()
		if h&raw.StateBits == policy.Mark {
			continue
		}
		if policy.Target != nil && block.InfoOf(o).Evacuate || !policy.Claim(o, h, policy.Marked(h)) {
			var first bool
			o, first = policy.Visit(old, space.Evacuating(old, &w.buffers))
			retarget(slot, word, o)
			if !first {
				continue
			}
			h = o.Header()
		}
		info := &t.Layouts[h.Layout()]
		if h&raw.Large != 0 || h.SmallSlots() > shortObject || info.Scan != nil || t.noting {
			w.admit(&w.objects.queue, old, o)
			continue
		}
		size := h.SmallSize()
		w.survived += size
		block.MarkLines(o, size)
		w.top = pushReferences(w.stack, w.top, o.Slot(0), h.SmallSlots(), info.Encoding)
	}
}
