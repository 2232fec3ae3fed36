package tracer

import (
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// tableDelegate finds each object's space by its address, and asks the space what to
// do. It is the slow, obvious twin of planDelegate, and shares none of its ways of
// claiming, copying or marking: it takes one object at a time, under a lock.
type tableDelegate struct {
	t  *Tracer
	mu sync.Mutex
}

func (*tableDelegate) begin() {}

func (d *tableDelegate) TraceObject(q *trace.Queue, r object.Ref, id trace.Worker) object.Ref {
	if r == object.Nil {
		return r
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	t, o, w := d.t, raw.Addr(r), d.t.workers[id]
	h := o.Header()
	age, old := h&raw.AgeBits, h&raw.Old != 0
	switch {
	case block.OwnerOf(o) != t.owner:
		t.faults.Foreign.Store(uintptr(o))
		return r
	case age == raw.Forwarded:
		return object.Ref(h.Forwardee())
	case t.Young && old && t.Marker != nil:
		w.shade(o)
		return r
	case t.Young && old, t.Age && age == t.youngAge, t.tooNew(h), !t.Young && block.Marked(o):
		return r
	}

	now := o
	if d.moves(o, h) {
		now = d.move(w, o, h)
	}
	if !t.marking { // mutators may be changing its flags
		now.SetHeader(t.stamped(now.Header()))
	}
	if !t.Young {
		block.Mark(now, raw.WordSize, true)
	}
	w.admit(o, now, h)
	w.enqueue(q, now)
	return object.Ref(now)
}

func (d *tableDelegate) moves(o raw.Addr, h raw.Header) bool {
	if d.t.Target == nil || h&(raw.Wide|raw.Pinned) != 0 {
		return false
	}
	policy := d.t.Spaces[block.SpaceOf(o)].Moves()
	return policy == space.MovesAll || policy == space.MovesYoung && h&raw.Old == 0
}

// move returns o itself if there is no room.
func (d *tableDelegate) move(w *worker, o raw.Addr, h raw.Header) raw.Addr {
	to := w.allocCopy(&w.copies, o.Size()+space.Growth(h))
	if to == 0 {
		return o
	}
	copy(raw.Slice[byte](to, o.Size()), raw.Slice[byte](o, o.Size()))
	space.KeepHash(to, o)
	o.SetHeader(raw.Header(to) | raw.Forwarded)
	return to
}

func (d *tableDelegate) MayMoveObjects() bool { return d.t.Target != nil }

func (*tableDelegate) PostScanObject(o object.Ref) { space.MarkExtent(raw.Addr(o)) }

func (d *tableDelegate) traceEdges(w *worker) {
	for n := min(w.top, d.t.quantum); n > 0; n-- {
		w.top--
		edge := w.stack[w.top]
		if !d.t.bySlot() {
			d.TraceObject(&w.objects.queue, object.Ref(edge), w.objects.worker)
			continue
		}
		word := object.Word(edge.Load())
		edge.Store(uint64(word.WithRef(d.TraceObject(&w.objects.queue, word.Ref(), w.objects.worker))))
	}
}
