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
// common object: see mark.go and evacuate.go. Those leave the rest to TraceObject.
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
	w := t.workers[id]
	for {
		h := o.Header()
		switch {
		case h&raw.AgeBits == raw.Forwarded:
			return object.Ref(h.Forwardee())
		case t.bySlot() && t.visitedBefore(h):
			if t.Marker != nil {
				w.shade(o)
			}
			return r
		case t.tooNew(h), !t.bySlot() && block.Marked(o):
			return r
		case block.OwnerOf(o) != t.owner:
			t.faults.Foreign.Store(uintptr(o))
			return r
		}
		now := d.claim(w, o, h)
		if now == 0 {
			continue
		}
		if w.admit(o, now, h); h.SmallSlots() > 0 || h&raw.Callback != 0 {
			w.enqueue(q, now)
		} else if now == o { // copies are marked together
			d.PostScanObject(r)
		}
		return object.Ref(now)
	}
}

// claim makes the first visit of an object whose header was h, and returns where it
// now is, or zero if another worker was first. Wherever workers may copy side by side,
// they claim by swapping the header, so an object has exactly one surviving version.
func (d *planDelegate) claim(w *worker, o raw.Addr, h raw.Header) raw.Addr {
	t := d.t
	if d.moves(o, h) {
		size := h.SmallSize()
		b := w.bumpFor(h, size)
		if to := w.allocCopy(b, size+space.Growth(h)); to != 0 {
			to.SetHeader(t.stamped(h))
			raw.CopyBody(to, o, size)
			space.KeepHash(to, o)
			if !t.swapHeader(o, h, raw.Header(to)|raw.Forwarded) {
				b.Next = to
				return 0
			}
			return to
		}
	}
	if t.bySlot() {
		if !t.swapHeader(o, h, t.stamped(h)) {
			return 0
		}
		return o
	}
	if word, bit := block.MarkWord(o); !block.SetMarks(word, 1<<bit, t.shared) {
		return 0
	}
	if h&raw.Old == 0 {
		o.SetHeader(t.stamped(h))
	}
	return o
}

func (t *Tracer) swapHeader(o raw.Addr, h, next raw.Header) bool {
	if t.shared {
		return o.SwapHeader(h, next)
	}
	o.SetHeader(next)
	return true
}

func (d *planDelegate) MayMoveObjects() bool { return d.t.Target != nil }

func (d *planDelegate) PostScanObject(r object.Ref) {
	o := raw.Addr(r)
	if h := o.Header(); h&raw.Wide == 0 {
		block.Mark(o, h.SmallSize(), d.t.shared)
	} else {
		space.MarkExtent(o)
	}
}

// ones returns a word whose lowest n bits are set.
func ones(n uint) uint64 { return 1<<n - 1 }

func (d *planDelegate) traceEdges(w *worker) {
	if d.t.bySlot() {
		d.evacuate(w)
	} else {
		d.mark(w)
	}
}

// uncommon returns the header bits that the fused loops leave to TraceObject.
func (d *planDelegate) uncommon() raw.Header {
	if d.t.visited != nil {
		return ^raw.Header(0)
	}
	return raw.Wide | raw.Callback
}
