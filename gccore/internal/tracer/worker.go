package tracer

import (
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

const (
	stepSize    = 256  // slots or objects between two looks at the crew
	packetSlots = 2048 // the most slots in a packet, or pushed at once
	stackSlots  = 4 * packetSlots
	keepQueue   = 1024 // an idle heap keeps no longer queue
)

// Stacks and packets are pooled, so that an idle heap holds none.
var (
	stacks  = sync.Pool{New: func() any { return new([stackSlots]raw.Addr) }}
	packets = sync.Pool{New: func() any { return new([packetSlots]raw.Addr) }}
)

// A worker is the state of one tracing thread.
type worker struct {
	tracer *Tracer

	// The slots in stack[:top] each hold a reference that is not Nil.
	stack *[stackSlots]raw.Addr
	top   int

	objects   objectPacket
	buffers   space.Buffers
	survived  int
	visits    trace.Queue
	survivors []object.Ref
	warmth    raw.Header // keeps the prefetching loads from being optimised away

	_ [64]byte // keeps workers out of each other's cache lines
}

func newWorker(t *Tracer, id trace.Worker) *worker {
	w := &worker{tracer: t}
	w.objects = objectPacket{worker: id, scan: w.scan}
	w.objects.visit = w.objects.trace
	return w
}

// start readies the worker for this collection, unless it is ready.
func (w *worker) start() {
	if w.stack == nil {
		w.stack = stacks.Get().(*[stackSlots]raw.Addr)
		w.buffers = w.tracer.Trace.Buffers()
		w.objects.delegate = w.tracer.Engine
	}
}

func (w *worker) finish(r *Result) {
	if w.stack == nil {
		return
	}
	stacks.Put(w.stack)
	r.Workers++
	r.Survived += w.survived
	r.Survivors = append(r.Survivors, w.survivors...)
	w.stack, w.survived, w.survivors, w.visits = nil, 0, nil, nil
	if cap(w.objects.queue) > keepQueue {
		w.objects.queue = nil
	}
}

// step does a little work, and reports false if there was none.
func (w *worker) step() bool {
	switch {
	case w.top > 0 && len(w.objects.queue) < stepSize:
		w.tracer.Engine.traceSlots(w)
	case len(w.objects.queue) > 0:
		w.objects.run(stepSize)
	default:
		return false
	}
	return true
}

// scan finds an object's children by its layout's callback, or as slots.
func (w *worker) scan(o object.Ref, visit func(object.Ref) object.Ref) {
	a := raw.Addr(o)
	if info := w.tracer.Layouts.Of(a); info.Scan != nil {
		info.Scan(o, visit)
	} else {
		w.pushSlots(a.Slot(0), a.Slots(), info.Encoding)
	}
}

// pushSlots stacks those of n adjacent slots that hold references. It leaves
// most of a long row to packets, so that no array serialises the trace.
func (w *worker) pushSlots(first raw.Addr, n int, e object.Encoding) {
	for n > packetSlots {
		half := n / 2
		n -= half
		rest := first + raw.Addr(n)*raw.WordSize
		w.tracer.addPacket("gc array", func(w *worker) { w.pushSlots(rest, half, e) })
	}
	w.makeRoom()
	w.top = pushReferences(w.stack, w.top, first, n, e)
}

// pushReferences needs room for all n slots, and returns the new top.
func pushReferences(stack *[stackSlots]raw.Addr, top int, slot raw.Addr, n int, e object.Encoding) int {
	for ; n > 0; n-- {
		if w := object.Word(slot.Load()); w&e.Mask == e.Tag && w.Ref() != object.Nil {
			stack[top&(stackSlots-1)] = slot
			top++
		}
		slot += raw.WordSize
	}
	return top
}

// makeRoom leaves space on the stack for packetSlots more.
func (w *worker) makeRoom() {
	if w.top >= stackSlots-packetSlots {
		w.shareSlots(packetSlots)
	}
}

// canShare reports whether the backlog is worth another worker's time. Objects are
// scanned depth first, so a very short queue can have half a tree behind it.
func (w *worker) canShare() bool { return w.top >= 8 || len(w.objects.queue) >= 3 }

// share turns the older 1/parts of the worker's backlog into packets. Older
// entries are nearer the roots, so more lies behind them.
func (w *worker) share(parts int) {
	for n := w.top / parts; n > 0; n -= packetSlots {
		w.shareSlots(min(n, packetSlots))
	}
	q := &w.objects.queue
	if n := len(*q) / parts; n > 0 {
		shared := slices.Clone((*q)[:n])
		*q = slices.Delete(*q, 0, n)
		w.tracer.addPacket("gc objects", func(w *worker) { w.objects.queue = append(w.objects.queue, shared...) })
	}
}

func (w *worker) shareSlots(n int) {
	packet := packets.Get().(*[packetSlots]raw.Addr)
	copy(packet[:n], w.stack[:])
	w.top = copy(w.stack[:], w.stack[n:w.top])
	w.tracer.addPacket("gc slots", func(w *worker) {
		w.makeRoom()
		w.top += copy(w.stack[w.top:], packet[:n])
		packets.Put(packet)
	})
}

// admit accounts for the first visit of the object that was at old, and queues it.
func (w *worker) admit(q *trace.Queue, old, now raw.Addr) {
	w.survived += now.Size()
	if w.tracer.noting {
		w.note(old, now)
	}
	q.Push(object.Ref(now))
}

// note serves the rare features that need each first visit.
func (w *worker) note(old, now raw.Addr) {
	t := w.tracer
	if t.visited != nil {
		w.visits.Push(object.Ref(old))
	}
	if t.List {
		w.survivors = append(w.survivors, object.Ref(now))
	}
	if t.Trace.Census {
		block.InfoOf(now).Live.Add(uint32(now.Size()))
	}
}

// retarget points a slot at an object's new address, and keeps its tag bits.
func retarget(slot, now raw.Addr) { slot.Store(slot.Load()&^raw.AddrBits | uint64(now)) }
