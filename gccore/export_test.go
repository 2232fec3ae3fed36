package gccore

import (
	"slices"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/trace"
)

// UsePlan replaces the plan of a heap that has no open mutator.
func UsePlan(h *Heap, maker plan.Maker) {
	h.makePlan = maker
	h.reset()
}

// Stopping reports whether a mutator is stopping the world.
func Stopping(h *Heap) bool { return h.stopping.Load() }

// PoolOf returns a heap's memory, which does not keep the heap reachable.
func PoolOf(h *Heap) *block.Pool { return h.pool }

// Faults break a heap's collector, to show that the tests notice.
var Faults = map[string]func(*Heap){
	"dropped barrier":        func(h *Heap) { h.hook = HookFuncs{OnPrepare: func(trace.Collection) { h.remembered.Clear(false) }} },
	"missed root":            func(h *Heap) { h.hook = missRoots(h) },
	"skipped PostScanObject": func(h *Heap) { h.tracer.Engine = skipPostScan{h.tracer.Engine} },
	// These two leave nursery collections right, and show only in marking.
	"no barrier for old children": func(h *Heap) { h.plan = whileMarking{h.plan, h, forgetOldStores} },
	"no rescan of the roots":      func(h *Heap) { h.plan = whileMarking{h.plan, h, skipOldStacks} },
}

func missRoots(h *Heap) trace.Hook {
	var hidden []*Roots
	return HookFuncs{
		OnPrepare: func(trace.Collection) { hidden, h.sources = h.sources, h.sources[1:] },
		OnProcess: func(trace.Collection) { h.sources = hidden },
	}
}

type skipPostScan struct{ tracer.Engine }

func (skipPostScan) PostScanObject(Ref) {}

// whileMarking plants a fault before each nursery collection of a marking but the first.
type whileMarking struct {
	plan.Plan
	heap  *Heap
	fault func(*Heap)
}

func (p whileMarking) Collect(w plan.World, o pacer.Order) pacer.Outcome {
	if h := p.heap; h.marking && o.Depth == pacer.Nursery {
		defer func(all []*Roots) { h.sources = all }(h.sources)
		p.fault(h)
	}
	return p.Plan.Collect(w, o)
}

func isYoung(e Encoding) func(Word) bool {
	return func(w Word) bool { return e.Unbox(w) != Nil && w.Ref().Young() }
}

func forgetOldStores(h *Heap) {
	var kept []raw.Addr
	h.remembered.Each(func(o raw.Addr) {
		if o.Header()&raw.Wide != 0 || slices.ContainsFunc(raw.Slice[Word](o.Slot(0), o.Slots()), isYoung(h.layouts.Load().Of(o).Encoding)) {
			kept = append(kept, o)
		} else {
			o.SetFlag(raw.Watched)
		}
	})
	h.remembered.Clear(true)
	h.remembered.Put(kept)
}

func skipOldStacks(h *Heap) {
	h.sources = slices.DeleteFunc(slices.Clone(h.sources), func(r *Roots) bool { return !slices.ContainsFunc(r.Stack(), isYoung(r.Encoding)) })
}

// HookFuncs is a trace.Hook made of whichever functions a test cares about.
type HookFuncs struct {
	OnPrepare, OnProcess func(trace.Collection)
	OnNotify, OnReset    func()
}

func (f HookFuncs) Prepare(c trace.Collection) {
	if f.OnPrepare != nil {
		f.OnPrepare(c)
	}
}

func (f HookFuncs) Process(c trace.Collection) {
	if f.OnProcess != nil {
		f.OnProcess(c)
	}
}

func (f HookFuncs) Notify() {
	if f.OnNotify != nil {
		f.OnNotify()
	}
}

func (f HookFuncs) Reset() {
	if f.OnReset != nil {
		f.OnReset()
	}
}
