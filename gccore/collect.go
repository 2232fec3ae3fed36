package gccore

import (
	"context"
	"runtime"
	rtrace "runtime/trace"
	"time"

	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/trace"
)

// A pause is one stop of the world, and the collections in it.
type pause struct {
	heap        *Heap
	since       time.Time // the start of the time not yet put down to a collection
	wanted      int       // bytes of the allocation that is waiting
	collections []CollectionStats
	hook        trace.Hook
}

// A request asks for one collection.
type request struct {
	depth      plan.Depth
	requested  bool // by the runtime, and not by allocation
	lastResort bool
	shrink     bool
	list       bool // return the survivors
}

// collect is one collection, from start to end.
func (p *pause) collect(r request) (survivors []Ref) {
	h, t := p.heap, p.heap.tracer
	cycle := tracer.Cycle{
		Spaces: &h.plan.Spaces, Layouts: *h.layouts.Load(),
		LastResort: r.lastResort, Used: h.plan.Needed() + p.wanted, Limit: h.options.Limit, List: r.list,
	}
	if rtrace.IsEnabled() {
		var task *rtrace.Task
		cycle.Task, task = rtrace.NewTask(context.Background(), "gc collection")
		defer task.End()
	}
	stats := CollectionStats{Requested: r.requested, LastResort: r.lastResort, Allocated: h.plan.Allocated()}

	cycle.Region("gc prepare", func() {
		h.retireMutators()
		h.verify("before")
		stats.Kind = Kind(h.plan.Prepare(&cycle.Trace, r.depth))
		if r.lastResort && cycle.Trace.Target != nil {
			// Each worker leaves a block half full, and what fits must not depend on how many came.
			cycle.Trace.Solo = true
		}
		t.Begin(cycle)
		if h.hook != nil {
			h.hook.Prepare(t)
		}
	})
	cycle.Region("gc roots", func() {
		if t.Engine.MayMoveObjects() || t.Trace.Census {
			h.pinAll(t)
		}
		h.traceRoots(t)
	})
	cycle.Region("gc closure", t.Drain)
	if p.hook = h.hook; h.hook != nil {
		cycle.Region("gc references", func() {
			h.hook.Process(t)
			t.WatchVisits(nil)
			t.Drain()
		})
	}
	found := t.End()
	cycle.Region("gc sweep", func() {
		h.sweepLists(t)
		h.verify("after")
		// Mutators beyond those that can run at once allocate no faster.
		mutators := min(len(h.mutators), max(2, runtime.GOMAXPROCS(0)))
		h.plan.Sweep(&t.Trace, plan.Outcome{Survived: found.Survived, Roots: found.Roots, Mutators: mutators, Requested: r.requested, Shrink: r.shrink})
	})

	stats.Survived, stats.Workers, stats.References = found.Survived, found.Workers, found.Tallies
	p.record(stats)
	return found.Survivors
}

// retireMutators takes back all buffers, and gathers all journals.
func (h *Heap) retireMutators() {
	h.spare = nil
	for _, m := range h.mutators {
		m.buffers, m.locals = space.Buffers{}, shrunk(m.locals)
		m.tags = shrunk(m.tags[:min(len(m.tags), len(m.locals))])
		h.journal.absorb(&m.journal)
		m.account()
	}
	h.immortals.items = append(h.immortals.items, h.journal.immortals...)
	h.pinners.items = append(h.pinners.items, h.journal.pinners...)
}

// sweepLists updates the lists that name objects without keeping them alive.
func (h *Heap) sweepLists(t *tracer.Tracer) {
	h.immortals.old = len(h.immortals.items)
	h.pinners.sweep(t.Nursery(), func(o *raw.Addr, _ int) (reached bool) {
		*o, reached = t.Trace.Locate(*o)
		return reached
	})
	for _, table := range h.hosts {
		table.sweep(t)
	}
	if h.verifier != nil {
		h.verifier.Forward(&t.Trace)
	}
	h.account()
}

// notify tells everyone of the pause's collections, once the world runs again.
func (p pause) notify() {
	if p.hook != nil {
		p.hook.Notify()
	}
	for _, c := range p.collections {
		c.log(&p.heap.options.Logger)
		if f := p.heap.options.OnCollect; f != nil {
			f(c)
		}
	}
}
