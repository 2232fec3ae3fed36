package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// evacuate is the hot loop of a trace that copies. It goes depth first, so that a
// child comes to lie next to its parent. Most of what it reads was allocated a moment
// ago and is still in the cache, so unlike mark it takes edges one at a time.
//
//go:norace
func (d *planDelegate) evacuate(w *worker) {
	t, uncommon := d.t, d.uncommon()|raw.Hashed
	stack, top, layouts, survived := &w.stack, w.top, t.Layouts, 0
	for budget := stepSize; budget > 0 && top > 0; budget-- {
		top--
		slot := stack[top&(stackSize-1)]
		o := raw.Addr(slot.Load() & raw.AddrBits)
		h := raw.Old
		if !t.Young || !block.AllOld(o) {
			h = o.Header()
		}
		switch {
		case t.visitedBefore(h):
			if t.Marker != nil {
				w.shade(o)
			}
			continue
		case block.OwnerOf(o) != t.owner:
			t.faults.Foreign.Store(uintptr(o))
			continue
		case h&raw.AgeBits == raw.Forwarded:
			retarget(slot, h.Forwardee())
			continue
		case h&uncommon != 0 || top > stackSize-maxPush:
			retarget(slot, d.evacuateObject(w, &w.objects.queue, o))
			continue
		}

		size, next := h.SmallSize(), t.stamped(h)
		b := w.bumpFor(h, size)
		var to raw.Addr
		if d.moves(o, h) && !w.exhausted {
			if to = b.Try(size); to == 0 {
				to = w.allocCopy(b, size)
			}
		}
		if to != 0 {
			to.SetHeader(next)
			raw.CopyBody(to, o, size)
			next = raw.Header(to) | raw.Forwarded
		}
		switch {
		case !t.swapHeader(o, h, next): // another worker was first, so look again
			if top++; to != 0 {
				b.Next = to
			}
			continue
		case to != 0:
			retarget(slot, to)
		default:
			to = o
			block.Mark(o, size, t.shared)
		}
		if survived += size; h&(raw.AgedA|raw.AgedB) != 0 {
			w.resurvived += size
		}

		e := layouts[h.Layout()].Encoding
		for at := raw.Addr(h.SmallSlots()) * raw.WordSize; at > 0; at -= raw.WordSize {
			// The original is in the cache, and the copy may not be yet.
			if child := object.Word((o + at).Peek()); child&e.Mask == e.Tag && child.Ref() != object.Nil {
				stack[top&(stackSize-1)] = to + at
				top++
			}
		}
	}
	w.top, w.survived, w.traced = top, w.survived+survived, w.traced+survived
}

// evacuateObject is TraceObject in a trace that copies. Workers claim an object by swapping its
// header, so it has exactly one surviving version.
func (d *planDelegate) evacuateObject(w *worker, q *trace.Queue, o raw.Addr) raw.Addr {
	for t := d.t; ; {
		h := o.Header()
		switch {
		case h&raw.AgeBits == raw.Forwarded:
			return h.Forwardee()
		case t.visitedBefore(h):
			if t.Marker != nil {
				w.shade(o)
			}
			return o
		case block.OwnerOf(o) != t.owner:
			t.faults.Foreign.Store(uintptr(o))
			return o
		}
		now := d.claim(w, o, h)
		if now == 0 {
			continue
		}
		if w.admit(o, now, h); mayHaveChildren(h) {
			w.enqueue(q, now)
		} else if now == o { // copies are marked together
			t.markExtent(o)
		}
		return now
	}
}

// claim makes the first visit of an object whose header was h, and returns where it
// now is, or zero if another worker was first.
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
	if !t.swapHeader(o, h, t.stamped(h)) {
		return 0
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
