package gccore

import (
	"context"
	"runtime"
	rtrace "runtime/trace"
	"time"
	"unsafe"

	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/trace"
)

// A pause is one stop of the world. It is the [plan.World] of the collections in it.
type pause struct {
	news
	heap   *Heap
	since  time.Time // the start of the time not yet put down to a collection
	wanted int       // bytes of the allocation that is waiting
	traced func()    // if set, runs between a full trace and its sweep

	// Of the collection in hand.
	env   tracer.Env
	found tracer.Result
}

// maxTrim is the most memory that a pause gives back unasked, since that takes time.
const maxTrim = 4 << 20

// collect is one collection, from start to end. The plan does the middle.
func (p *pause) collect(order pacer.Order) {
	h := p.heap
	p.env = tracer.Env{
		Spaces: h.spaces, Layouts: *h.layouts.Load(),
		LastResort: order.LastResort, Used: h.pace.Needed + p.wanted, Limit: h.options.Limit,
	}
	if h.marker != nil {
		h.marker.Env = p.env
	}
	if rtrace.IsEnabled() {
		var task *rtrace.Task
		p.env.Task, task = rtrace.NewTask(context.Background(), "gc collection")
		defer task.End()
	}
	allocated, spent := h.allocated(), h.pool.Usage().Spent
	order.Pretenure = h.birth != 0 && order.Depth == pacer.Nursery
	order.Excess += max(0, allocated-h.pace.Allowance)
	order.Age = order.Age && !order.Pretenure
	h.retireMutators(order.Depth != pacer.Nursery)

	out := h.plan.Collect(p, order)
	p.raiseFaults() // of a slice of marking
	h.marking = h.marker != nil && h.marker.Active()
	if h.verifier != nil {
		h.verifySweep()
	}

	found := p.found
	out.Survived, out.Resurvived, out.Discounted = found.Survived, found.Resurvived, found.Discounted
	out.Overhead, out.Rescanned, out.Allocated = found.Overhead, found.Rescanned, allocated
	out.Charged = spent
	h.repace(order, out)

	stats := CollectionStats{
		Kind: Kind(out.Depth), Requested: order.Requested, LastResort: order.LastResort, Aged: out.Aged, Hurried: order.Hurry,
		Allocated: allocated, Survived: found.Survived, Workers: found.Workers, References: found.Tallies,
	}
	if out.Depth == pacer.Finish {
		stats.Kind, stats.Concurrent = Full, true
	}
	p.record(stats)
	h.pool.AddGoGarbage(2 * cap(found.Tallies) * int(unsafe.Sizeof(trace.Tally{})))
	if out.Complete {
		p.collect(pacer.Order{Depth: pacer.Finish, Hurry: order.Hurry})
	}
}

// repace completes an outcome, and does what the pacer makes of it.
func (h *Heap) repace(order pacer.Order, out pacer.Outcome) {
	usage := h.pool.Usage()
	out.Used, out.Spare, out.CopyReserve = usage.Metadata+usage.Charged, usage.Spare, usage.CopyReserve
	out.Trimmed, out.Grown = usage.Trimmed, usage.Grown
	for _, s := range h.spaces {
		out.Used += s.Occupied()
	}
	if h.marking { // its lists grow only into room that is spare, and are not promotion
		out.Used -= h.marker.Backlog()
	}
	if out.Mutators = len(h.mutators.open); out.Mutators > 2 { // asking for GOMAXPROCS takes a lock
		out.Mutators = pacer.Weight(out.Mutators, h.crew.Standing(), runtime.GOMAXPROCS(0))
	}
	h.pace = h.pace.After(order, out)
	h.pool.Allow(h.pace.Allowance, len(h.mutators.open), h.pace.FreshBelow())
	h.setBirth(h.pace.Next.Pretenure)
	if keep := h.pace.Retained(); out.Depth == pacer.Nursery || out.Depth == pacer.Finish {
		h.pool.Trim(max(keep, usage.Committed-maxTrim))
	} else {
		h.pool.Trim(keep)
	}
}

// allocated returns the bytes that mutators have drawn since the last collection.
func (h *Heap) allocated() int { return h.pace.Allowance - h.pool.Allowance() }

// retireMutators takes back all buffers, and completes the remembered set.
func (h *Heap) retireMutators(full bool) {
	h.leftBuffers = nil
	for _, m := range h.mutators.open {
		m.buffers.Retire()
		m.flushRemembered()
		if cap(m.locals) > 1024 && (full || len(m.locals) < cap(m.locals)/4) {
			m.locals = trace.Shrink(h.pool, m.locals)
		}
	}
}

// Trace implements [plan.World].
func (p *pause) Trace(spec tracer.Spec) {
	h, t := p.heap, p.heap.tracer
	p.env.Region("gc prepare", func() {
		if h.verifier != nil {
			h.verifyBefore()
		}
		t.Begin(spec, p.env)
		if h.observer != nil && spec.Young && spec.Target == nil {
			h.observer.Marked(h.stats.Collections+1, t)
		}
		p.prepareHook(t)
		if h.verifier != nil && !spec.Young {
			h.predictClosure()
		}
	})
	t.Region("gc roots", func() {
		if t.Engine.MayMoveObjects() {
			h.pinAll(spec.Young, t)
		}
		t.Remembered(&h.remembered)
		h.visitRoots(t, spec.Young && !spec.AllRoots)
	})
	t.Region("gc closure", t.Drain)
	if h.verifier != nil && !spec.Young {
		h.verifyClosure(t)
	}
	p.processHook(t)
	t.Region("gc sweep", func() {
		if h.sweepLists(listSweep{collection: t}); !spec.Age {
			h.promoteRoots()
		}
	})
	p.found = t.End()
	p.audit(t)
	if p.traced != nil {
		p.traced()
	}
}

func (p *pause) prepareHook(c trace.Collection) {
	if p.hook = p.heap.hook; p.hook != nil {
		p.hook.Prepare(c)
	}
}

func (p *pause) processHook(t *tracer.Tracer) {
	if p.hook != nil {
		p.env.Region("gc references", func() {
			p.hook.Process(t)
			t.WatchVisits(nil)
			t.Drain()
		})
	}
}

// audit follows a trace. If a callback panicked, it does so before anything is swept, so
// every object that other mutators can reach stays readable.
func (p *pause) audit(c trace.Collection) {
	h := p.heap
	p.raiseFaults()
	if h.verifier != nil {
		h.verifyAfter(c)
	}
	if h.observer != nil {
		h.observer.Traced(h.stats.Collections+1, c)
	}
}

func (p *pause) raiseFaults() {
	faults := &p.heap.faults
	if failure := faults.Panic.Load(); failure != nil {
		panic(failure)
	}
	if faults.Foreign.Load() != 0 {
		p.foreign = foreignError(faults.Foreign.Swap(0))
	}
}

// Compact implements [plan.World].
func (p *pause) Compact(s *space.Immix) {
	h := p.heap
	r := &tracer.Relocation{Env: p.env, Compaction: space.NewCompaction(h.pool), Faults: &h.faults}
	r.Region("gc compact", func() {
		p.prepareHook(r)
		h.pinAll(false, r)
		r.Move(s, h.options.Debug.Move)
		h.sweepLists(listSweep{collection: r})
		h.visitRoots(r, false)
		r.Objects()
		if p.hook != nil {
			p.hook.Process(r)
		}
		p.audit(r)
		r.Finish()
	})
	h.pool.AddGoGarbage(int(unsafe.Sizeof(*r) + unsafe.Sizeof(*r.Compaction)))
}

// StartMarking implements [plan.World].
func (p *pause) StartMarking() *tracer.Marker {
	h := p.heap
	if h.marker == nil {
		h.marker = tracer.NewMarker(h.newTracer(), h.options.Tasks)
	}
	s := p.env
	s.Task = nil // the marker outlasts it
	h.marker.Start(s)
	return h.marker
}

// StepHook implements [plan.World].
func (p *pause) StepHook(entries int) bool {
	hook, ok := p.heap.hook.(trace.IncrementalHook)
	return !ok || hook.Step(p.heap.marker, entries)
}

// FinishMarking implements [plan.World].
func (p *pause) FinishMarking() {
	h, m := p.heap, p.heap.marker
	if h.observer != nil {
		h.observer.Marked(h.stats.Collections+1, m)
	}
	p.prepareHook(m)
	p.processHook(m.Tracer)
	h.sweepLists(listSweep{start: true})
	p.found = m.Finish()
	p.audit(m)
}

// Prune implements [plan.World].
func (p *pause) Prune(entries int) bool {
	return p.heap.sweepLists(listSweep{entries: entries}) < entries
}

// news is what a pause has to tell, once the world runs again.
type news struct {
	leader      *Mutator
	hook        trace.Hook
	collections []CollectionStats
	foreign     foreignError // if not zero, a trace met it
}

func (n news) empty() bool { return len(n.collections) == 0 }

// notify fails if a callback has closed the leader, or the heap has closed while it waited.
func (n news) notify() error {
	if n.hook != nil {
		n.hook.Notify()
	}
	for _, c := range n.collections {
		options := &n.leader.heap.options
		if c.log(&options.Logger); options.OnCollect != nil {
			options.OnCollect(c)
		}
	}
	open := true
	if n.leader != nil {
		n.leader.spareStats = n.collections[:0]
		open = n.leader.reportAndAwaitDeaths(0)
	}
	if n.foreign != 0 {
		panic(n.foreign)
	}
	if !open || n.leader != nil && n.leader.status == closed {
		return ErrClosed
	}
	return nil
}
