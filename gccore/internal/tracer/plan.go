package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// planDelegate is the fast delegate. It reads each space's policy once for a trace,
// and follows edges in loops that do all three of a delegate's steps at once for the
// common object: see mark.go and evacuate.go. Those leave the rest to the halves of TraceObject.
type planDelegate struct {
	t *Tracer
	// stays has the header bits that keep an object in place, by its space. Every
	// object has a layout, so all ones keeps all.
	stays [block.MaxAccounts]raw.Header
}

func (d *planDelegate) begin() {
	for i, s := range d.t.Spaces {
		d.stays[i] = raw.Wide | raw.Pinned
		switch {
		case d.t.Target == nil, s.Moves() == space.MovesNothing:
			d.stays[i] = ^raw.Header(0)
		case s.Moves() == space.MovesYoung:
			d.stays[i] |= raw.Old
		}
	}
}

func (d *planDelegate) moves(o raw.Addr, h raw.Header) bool {
	return h&d.stays[block.SpaceOf(o)%block.MaxAccounts] == 0
}

func (d *planDelegate) TraceObject(q *trace.Queue, r object.Ref, id trace.Worker) object.Ref {
	t, o := d.t, raw.Addr(r)
	if o == 0 {
		return r
	}
	if t.bySlot() {
		return object.Ref(d.evacuateObject(t.workers[id], q, o))
	}
	t.workers[id].markObject(q, o)
	return r
}

func (d *planDelegate) MayMoveObjects() bool { return d.t.Target != nil }

func (d *planDelegate) PostScanObject(r object.Ref) { d.t.markExtent(raw.Addr(r)) }

func (t *Tracer) markExtent(o raw.Addr) {
	if h := o.Header(); h&raw.Wide == 0 {
		block.Mark(o, h.SmallSize(), t.shared)
	} else {
		space.MarkExtent(o)
	}
}

func (d *planDelegate) traceEdges(w *worker) {
	if d.t.bySlot() {
		d.evacuate(w)
	} else {
		d.mark(w)
	}
}

// uncommon returns the header bits of the objects that the fused loops leave to markObject or evacuateObject.
func (d *planDelegate) uncommon() raw.Header {
	if d.t.visited != nil {
		return ^raw.Header(0)
	}
	return raw.Wide | raw.Callback
}

func mayHaveChildren(h raw.Header) bool { return h.SmallSlots() > 0 || h&raw.Callback != 0 }
