package tracer

import (
	"slices"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

const (
	batchSize = 128
	// With fewer edges than this in hand, as on a list, no misses can overlap.
	minBatch = 4
)

// mark is the hot loop of a trace that moves nothing.
//
// Go cannot prefetch, but a processor overlaps the cache misses of loads that nothing
// waits for. So it takes edges in batches, and touches all of a batch's objects before
// it looks at the first.
//
//go:norace
func (d *planDelegate) mark(w *worker) {
	t, uncommon := d.t, d.uncommon()
	stack, top, layouts, survived := &w.stack, w.top, t.Layouts, 0
	var batch [batchSize]raw.Addr
	for budget, n := t.quantum, 0; ; {
		var o raw.Addr
		switch {
		case n > 0:
			n--
			o = batch[n&(batchSize-1)]
		case top == 0 || budget <= 0:
			w.top, w.survived, w.traced = top, w.survived+survived, w.traced+survived
			return
		case top < minBatch:
			top, budget = top-1, budget-1
			o = stack[top&(stackSize-1)]
		default:
			taken := min(top, batchSize, t.quantum)
			top, budget = top-taken, budget-taken
			n = w.warm(&batch, stack[top:][:taken])
			continue
		}

		word, bit := block.MarkWord(o)
		if *word>>bit&1 != 0 {
			continue
		}
		h := o.Header()
		if h&uncommon != 0 || block.OwnerOf(o) != t.owner || h&raw.Old == 0 && t.marking || int(h.Layout()) >= len(layouts) {
			w.markObject(&w.objects.queue, o)
			continue
		}
		words := h.SmallWords()
		size := int(words) * raw.WordSize
		if !block.SetMarks(word, 1<<(bit+words)-1<<bit, t.shared) {
			continue
		}
		if bit+words > 64 {
			here := int(64-bit) * raw.WordSize
			block.Mark(o+raw.Addr(here), size-here, t.shared)
		}
		if survived += size; h&raw.Old == 0 {
			o.SetHeader(t.stamped(h))
		}

		if top > stackSize-maxPush {
			w.top = top
			w.shareEdges(stackSize / 2)
			top = w.top
		}
		e := layouts[h.Layout()].Encoding
		for slot := o + raw.Addr(h.SmallSlots())*raw.WordSize; slot > o; slot -= raw.WordSize {
			if child := object.Word(slot.Peek()); child&e.Mask == e.Tag && child.Ref() != object.Nil {
				stack[top&(stackSize-1)] = raw.Addr(child.Ref())
				top++
			}
		}
	}
}

// warm puts those of the objects that are not marked in batch, touches them, and
// returns how many they are. Neither loop has a branch that waits for memory.
//
// The batch is reversed, as mark takes from its end. So the children are pushed in the order of
// their parents, and a structure that was built in order is read in order, which processors prefetch.
//
//go:norace
func (w *worker) warm(batch *[batchSize]raw.Addr, objects []raw.Addr) (n int) {
	for _, o := range slices.Backward(objects) {
		word, bit := block.MarkWord(o)
		batch[n&(batchSize-1)] = o
		n += int(^*word >> bit & 1)
	}
	var warmth raw.Header
	for _, o := range batch[:n] {
		warmth |= o.Header() | o.Ahead()
	}
	w.warmth = warmth
	return n
}

// markObject is TraceObject in a trace that moves nothing.
func (w *worker) markObject(q *trace.Queue, o raw.Addr) {
	t, h := w.tracer, o.Header()
	word, bit := block.MarkWord(o)
	marks, words := uint64(1)<<bit, h.SmallWords()
	whole := !mayHaveChildren(h) && h&raw.Wide == 0 && bit+words <= 64 // one write can mark all of it
	if whole {
		marks = marks<<words - marks
	}
	switch {
	case t.tooNew(h), block.Marked(o):
		return
	case block.OwnerOf(o) != t.owner:
		t.faults.Foreign.Store(uintptr(o))
		return
	case !block.SetMarks(word, marks, t.shared):
		return
	case h&raw.Old == 0:
		o.SetHeader(t.stamped(h))
	}
	if w.admit(o, o, h); mayHaveChildren(h) {
		w.enqueue(q, o)
	} else if !whole {
		t.markExtent(o)
	}
}
