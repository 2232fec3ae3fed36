package tracer

import (
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/worklist"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

const (
	stepSize  = 256                         // edges or objects between two looks at the crew
	maxPush   = raw.MaxSmall / raw.WordSize // edges pushed at once
	stackSize = 8 * maxPush
	maxQueue  = 4 * stepSize

	// Once a worker has copied so much of a nursery, the survivors are dense enough to stay where
	// they are. That needs no fresh memory, whose page faults would make a long pause longer.
	maxCopied = 2 << 20

	// A heap of less than this cannot afford a partly filled block for each size of object.
	smallHeap = 4 << 20

	// callCost is about what calling back into the runtime costs, in words traced.
	callCost = 8
)

// scratch is the bulk of a worker. It is pooled, so that an idle heap holds none.
type scratch struct {
	stack            [stackSize]raw.Addr
	queue            [maxQueue]object.Ref
	taken, reporting [stepSize]raw.Addr
	shaded           outbox // for the Marker
	stayed           outbox // survivors that were not copied, until the end of the step marks them
	visits           outbox
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// An outbox gathers addresses, to pass on together.
type outbox struct {
	n     int
	addrs [stepSize]raw.Addr
}

func (b *outbox) put(a raw.Addr, to *worklist.List) {
	if b.full() {
		b.flush(to)
	}
	b.add(a)
}

func (b *outbox) flush(to *worklist.List) { to.Put(b.take()) }

func (b *outbox) full() bool { return b.n == len(b.addrs) }

func (b *outbox) add(a raw.Addr) {
	b.addrs[b.n] = a
	b.n++
}

// take empties the outbox. The result lasts until the next add.
func (b *outbox) take() (addrs []raw.Addr) {
	addrs, b.n = b.addrs[:b.n], 0
	return addrs
}

// A worker is the state of one tracing thread.
type worker struct {
	*scratch // nil between traces
	tracer   *Tracer
	top      int // the edges in stack[:top] each lead to an object
	objects  objectPacket

	// Strings and the like are promoted apart from the rest. That keeps the structures
	// that a program chases through dense in the cache, and short holes from being skipped.
	copies    space.Bump
	apart     space.Bumps
	exhausted bool // it copies no more in this trace
	edgesLeft int  // in this step

	// In bytes. Wide is part of survived. Traced is like survived, but counts a long row as
	// it is scanned.
	survived, resurvived, wide, overhead, rescanned, traced, charged int

	warmth raw.Header // keeps the prefetching loads from being optimised away
	_      [64]byte   // keeps workers out of each other's cache lines
}

func newWorker(t *Tracer, id trace.Worker) *worker {
	w := &worker{tracer: t}
	w.objects = objectPacket{worker: id, scan: w.scan}
	w.objects.visit = w.objects.trace
	return w
}

// start readies the worker for this trace, unless it is ready.
func (w *worker) start() {
	if w.scratch == nil {
		w.scratch = scratches.Get().(*scratch)
		w.objects.delegate, w.objects.queue = w.tracer.Engine, w.queue[:0]
		w.apart.BySize = w.tracer.Target != nil && w.tracer.Target.Frugal() && w.tracer.Used > smallHeap
	}
}

func (w *worker) finish(r *Result) {
	if w.scratch == nil {
		return
	}
	w.copies.MarkCopies()
	w.apart.MarkCopies()
	if m := w.tracer.Marker; m != nil {
		w.shaded.flush(&m.backlog.edges)
	}
	w.visits.n, w.shaded.n = 0, 0
	scratches.Put(w.scratch)
	r.Workers++
	r.Survived += w.survived
	r.Resurvived += w.resurvived
	r.Overhead += w.overhead
	r.Rescanned += w.rescanned
	w.objects.queue = nil
	*w = worker{tracer: w.tracer, objects: w.objects}
}

// help is a worker's part in a stage.
func (w *worker) help() {
	t := w.tracer
	if t.budget.Load() <= 0 || w.scratch == nil && !t.backlog.pending() {
		return
	}
	w.start()
	for before := w.traced; w.step(); {
		// The budget is shared, so it is drawn on only now and then.
		if w.traced-before > 64<<10 {
			if t.budget.Add(int64(before-w.traced)) <= 0 {
				w.share(1)
				return
			}
			before = w.traced
		}
		if t.crew.Hungry() && (w.canShare() || t.backlog.pending()) {
			w.share(2)
			t.crew.Add(t.help)
		}
	}
}

// step does a little work, and reports false if there was none.
func (w *worker) step() bool {
	switch {
	case w.top > 0 && len(w.objects.queue) < stepSize:
		w.tracer.Engine.traceEdges(w)
	case len(w.objects.queue) > 0:
		if w.tracer.background {
			w.deferCallbacks()
		}
		w.objects.run(w.tracer.quantum)
	default:
		return w.refill()
	}
	return true
}

// refill takes work from the backlog: at most half, so that others find some too.
func (w *worker) refill() bool {
	b := &w.tracer.backlog
	take := func(l *worklist.List, to []raw.Addr) []raw.Addr {
		return to[:l.Take(to[:min(len(to), 1+l.Len()/2)])]
	}
	if w.top = len(take(&b.edges, w.stack[:maxPush])); w.top > 0 {
		return true
	}
	objects := take(&b.objects, w.taken[:])
	if len(objects) == 0 && !w.tracer.background {
		objects = take(&b.callbacks, w.taken[:])
	}
	for _, o := range objects {
		w.objects.queue.Push(object.Ref(o))
	}
	if len(objects) > 0 {
		return true
	}
	if r, ok := b.takeRow(maxPush); ok {
		w.pushRow(r)
		w.traced += r.n * raw.WordSize
		return true
	}
	if b.remembered != nil {
		objects = take(b.remembered, w.taken[:])
		w.rescan(objects)
	}
	return len(objects) > 0
}

// rescan traces the children of remembered objects.
func (w *worker) rescan(objects []raw.Addr) {
	t := w.tracer
	for _, o := range objects {
		w.warmth |= o.Header() | o.Ahead()
	}
	for _, o := range objects {
		h := o.Header()
		whole := h&raw.Watched == 0
		// The Marker may have scanned a marked object already, and so has to be handed its old children.
		// Handing it those of any other in each pause would flood its backlog.
		onlyYoung := !t.audits && (t.Marker == nil || !block.Marked(o))
		push := func(first, n int) { w.pushRow(row{o.Slot(first), n, t.Layouts.Of(o).Encoding, onlyYoung}) }
		cards := func(first, n int) {
			if n = min(n, o.Slots()-first); !whole {
				w.rescanned += n * raw.WordSize
				push(first, n)
			}
		}
		if !t.Age {
			forget(o, cards)
		} else if h&raw.Wide != 0 {
			o.Cards().Each(false, cards)
		}
		if w.rescanned += callCost * raw.WordSize; !whole {
			continue
		}
		if h&raw.Wide != 0 {
			w.overhead += o.Slots() * raw.WordSize
		}
		if h&raw.Callback != 0 {
			w.scan(object.Ref(o), w.objects.visit)
		} else {
			push(0, o.Slots())
		}
	}
	if t.Age {
		t.backlog.rescanned.Put(objects)
	}
}

// scan finds an object's children by its layout's callback, or as slots.
func (w *worker) scan(o object.Ref, visit func(object.Ref) object.Ref) {
	a := raw.Addr(o)
	info := w.tracer.Layouts.Of(a)
	if info.Charge != nil {
		w.charged += info.Charge(o)
	}
	if info.Scan == nil {
		w.pushRow(row{first: a.Slot(0), n: a.Slots(), encoding: info.Encoding})
		return
	}
	defer w.tracer.faults.Survive()
	before := w.objects.visits
	info.Scan(o, visit)
	// Children beyond the object's own slots lie in Go memory, whose size only this shows.
	extra := max(0, w.objects.visits-before-a.Slots()) * raw.WordSize
	w.overhead += extra
	w.traced += extra
}

// pushRow stacks the edges of a row, or leaves a long one to the backlog.
func (w *worker) pushRow(r row) {
	if r.n > maxPush {
		w.tracer.backlog.putRow(r)
		return
	}
	if w.top > stackSize-maxPush {
		w.shareEdges(stackSize / 2)
	}
	stack, top, bySlot := &w.stack, w.top, w.tracer.bySlot()
	for slot := r.first + raw.Addr(r.n)*raw.WordSize; slot > r.first; {
		slot -= raw.WordSize
		edge := raw.Addr(r.encoding.Unbox(object.Word(slot.Peek())))
		if edge == 0 || r.onlyYoung && block.AllOld(edge) {
			continue
		}
		if bySlot {
			edge = slot
		}
		stack[top&(stackSize-1)] = edge
		top++
	}
	w.top = top
}

// canShare reports whether the worker has enough in hand to be worth another's time.
// Objects are scanned depth first, so a very short queue can have half a tree behind it.
func (w *worker) canShare() bool { return w.top >= 8 || len(w.objects.queue) >= 3 }

// share puts the older 1/parts of the worker's work in the backlog. Older entries are
// nearer the roots, so more lies behind them.
func (w *worker) share(parts int) {
	w.shareEdges(w.top / parts)
	w.shareObjects(&w.objects.queue, len(w.objects.queue)/parts)
}

func (w *worker) shareEdges(n int) {
	edges := w.stack[:n]
	if w.tracer.background {
		edges = withoutYoung(edges)
	}
	w.tracer.backlog.edges.Put(edges)
	w.top = copy(w.stack[:], w.stack[n:w.top])
}

func (w *worker) shareObjects(q *trace.Queue, n int) {
	if n > 0 {
		w.tracer.backlog.objects.Put(raw.Slice[raw.Addr](raw.AddrOf(&(*q)[0]), n))
		*q = slices.Delete(*q, 0, n)
	}
}

// admit accounts for the first visit of the object that was at old with the header h.
func (w *worker) admit(old, now raw.Addr, h raw.Header) {
	size := now.Header().SmallSize()
	if h&raw.Wide != 0 {
		size = now.Size()
		if w.wide += size; h&raw.Callback == 0 && now.Slots() > maxPush {
			w.traced -= now.Slots() * raw.WordSize
		}
	}
	w.survived, w.traced = w.survived+size, w.traced+size
	if h&(raw.AgedA|raw.AgedB) != 0 {
		w.resurvived += size
	}
	if w.tracer.visited != nil {
		w.visits.put(old, &w.tracer.backlog.visits)
	}
}

func (w *worker) enqueue(q *trace.Queue, o raw.Addr) {
	if len(*q) >= maxQueue {
		w.shareObjects(q, maxQueue/2)
	}
	q.Push(object.Ref(o))
}

// shade hands the Marker an old object that a nursery collection has met.
func (w *worker) shade(o raw.Addr) {
	if !block.Marked(o) {
		w.shaded.put(o, &w.tracer.Marker.backlog.edges)
	}
}

// bumpFor returns where the copy of a small object with this header goes.
func (w *worker) bumpFor(h raw.Header, size int) *space.Bump {
	if size > 4*raw.WordSize && (size > space.Short || h.SmallSlots() == 0) && !w.tracer.toFresh() {
		return w.apart.For(size)
	}
	return &w.copies
}

// allocCopy returns zero if there is no room, or the worker has copied enough.
func (w *worker) allocCopy(b *space.Bump, size int) raw.Addr {
	t := w.tracer
	if w.exhausted = w.exhausted || t.Young && w.survived-w.wide > maxCopied; w.exhausted {
		return 0
	}
	to := t.Target.Alloc(b, size, space.Strategy{Borrower: block.Collector, Fresh: t.toFresh()}, nil)
	w.exhausted = to == 0
	return to
}

// retarget points a slot at an object's new address, and keeps its tag bits.
func retarget(slot, now raw.Addr) { slot.Store(slot.Load()&^raw.AddrBits | uint64(now)) }
