package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// evacuate follows a step's edges in a trace that copies, and does what evacuateCommon leaves to it.
func (d *planDelegate) evacuate(w *worker) {
	for w.edgesLeft = stepSize; ; w.edgesLeft-- {
		before := w.survived
		spent, size := d.evacuateCommon(w, d.uncommon()|raw.Hashed)
		w.traced += w.survived - before
		if w.edgesLeft == 0 || w.top == 0 {
			break
		}
		if spent == nil {
			w.top--
			slot := w.stack[w.top]
			retarget(slot, d.evacuateObject(w, &w.objects.queue, raw.Addr(slot.Load()&raw.AddrBits)))
		} else if to := w.allocCopy(spent, size); to != 0 {
			spent.Next = to // this only refills it
		}
	}
	for _, o := range w.stayed.take() {
		block.Mark(o, o.Header().SmallSize(), d.t.shared)
	}
}

// evacuateCommon is the hot loop. It goes depth first, so that a child comes to lie next to its parent.
// Most of what it reads was allocated a moment ago and is still in the cache, so unlike mark it takes
// edges one at a time.
//
// It makes no call, since Go would then keep its variables in memory. So it stops short of an edge that
// needs one. If that is only to refill a bump, it returns the bump and the size that has to fit.
//
//go:norace
func (d *planDelegate) evacuateCommon(w *worker, uncommon raw.Header) (spent *space.Bump, size int) {
	t, top := d.t, w.top
	for ; w.edgesLeft > 0 && uint(top-1) < stackSize-maxPush; w.edgesLeft-- { // neither empty nor nearly full
		slot := w.stack[top-1]
		o, h := raw.Addr(slot.Load()&raw.AddrBits), raw.Old
		if !block.AllOld(o) || !t.Young {
			h = o.Header()
		}
		if t.visitedBefore(h) {
			if t.Marker != nil && !block.Marked(o) {
				if w.shaded.full() {
					break
				}
				w.shaded.add(o)
			}
			top--
			continue
		}
		if block.OwnerOf(o) != t.owner {
			break
		}
		if h&raw.AgeBits == raw.Forwarded {
			retarget(slot, h.Forwardee())
			top--
			continue
		}
		if h&uncommon != 0 {
			break
		}

		// If a swap fails, another worker was first, and the edge is looked at again.
		size := h.SmallSize()
		if d.moves(o, h) && !w.exhausted {
			b := w.bumpFor(h, size)
			if !b.Has(size) {
				w.top = top
				return b, size
			}
			to := b.Next
			to.SetHeader(t.stamped(h))
			raw.CopyBody(to, o, size)
			if !t.shared {
				o.SetHeader(raw.Header(to) | raw.Forwarded)
			} else if !o.SwapHeader(h, raw.Header(to)|raw.Forwarded) {
				continue
			}
			b.Next, o = to+raw.Addr(size), to
			retarget(slot, to)
		} else {
			if !t.swapHeader(o, h, t.stamped(h)) {
				continue
			}
			w.stayed.add(o)
		}
		if w.survived += size; h&(raw.AgedA|raw.AgedB) != 0 {
			w.resurvived += size
		}

		top--
		e := &t.Layouts[h.Layout()].Encoding
		for slot := o.Slot(h.SmallSlots() - 1); slot > o; slot -= raw.WordSize {
			if child := object.Word(slot.Peek()); child.Ref() != object.Nil && child&e.Mask == e.Tag {
				w.stack[top&(stackSize-1)] = slot
				top++
			}
		}
	}
	w.top = top
	return nil, 0
}

// evacuateObject is TraceObject in a trace that copies. Workers claim an object by swapping its
// header, so it has exactly one surviving version.
func (d *planDelegate) evacuateObject(w *worker, q *trace.Queue, o raw.Addr) raw.Addr {
	for t := d.t; ; {
		h := o.Header()
		switch {
		case t.visitedBefore(h):
			if t.Marker != nil {
				w.shade(o)
			}
			return o
		case block.OwnerOf(o) != t.owner:
			t.faults.Foreign.Store(uintptr(o))
			return o
		case h&raw.AgeBits == raw.Forwarded:
			return h.Forwardee()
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
