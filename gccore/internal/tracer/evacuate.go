package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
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
			retarget(slot, raw.Addr(d.TraceObject(&w.objects.queue, object.Ref(o), w.objects.worker)))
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
