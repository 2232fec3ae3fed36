package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

const (
	batchSize = 64
	// A batch pushes the slots of objects shorter than this, and queues the others.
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

// An edge is a slot and the object that it refers to.
type edge struct{ slot, object raw.Addr }

// traceSlots is the hot loop of a collection.
//
// Go cannot prefetch, but a processor overlaps the cache misses of loads that
// nothing waits for. So each batch first touches all its objects and only then
// looks at them.
func (d planDelegate) traceSlots(w *worker) {
	var batch [batchSize]edge
	for budget := stepSize; budget > 0 && w.top > 0; {
		w.makeRoom()
		n := min(w.top, batchSize)
		w.top -= n
		budget -= n
		var warmth raw.Header
		for i, slot := range w.stack[w.top:][:n] {
			o := raw.Addr(slot.Load() & raw.AddrBits)
			batch[i%batchSize] = edge{slot, o}
			warmth |= o.Header() | o.Ahead()
		}
		w.warmth = warmth
		d.traceBatch(w, batch[:n])
	}
}

// traceBatch is TraceObject, the scan and PostScanObject in one, for the common
// object: short, and laid out as data.
func (d planDelegate) traceBatch(w *worker, batch []edge) {
	policy, layouts := &d.t.Trace, d.t.Layouts
	uncommon := raw.Large | raw.Callback | raw.Header(0).Sized(0xffff&^(shortObject-1), 0)
	if d.t.noting {
		uncommon |= raw.StateBits
	}
	stack, top, survived := w.stack, w.top, 0
	for i := range batch {
		o := batch[i].object
		h := o.Header()
		if h&raw.StateBits == policy.Mark {
			continue
		}
		marked := policy.Marked(h)
		if policy.Target != nil && block.InfoOf(o).Evacuate || !policy.Claim(o, h, marked) {
			var first bool
			o, first = policy.Visit(o, space.Evacuating(o, &w.buffers))
			retarget(batch[i].slot, o)
			if !first {
				continue
			}
			marked = o.Header()
		}
		if marked&uncommon != 0 {
			w.admit(&w.objects.queue, batch[i].object, o)
			continue
		}
		size := marked.SmallSize()
		survived += size
		block.MarkLines(o, size)
		top = pushReferences(stack, top, o.Slot(0), marked.SmallSlots(), layouts[marked.Layout()].Encoding)
	}
	w.top = top
	w.survived += survived
}
