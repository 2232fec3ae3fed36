package gccore

import (
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/trace"
)

// Faults break a heap's collector, to show that the tests notice.
var Faults = map[string]func(*Heap){
	"dropped barrier":        func(h *Heap) { h.hook = HookFuncs{OnPrepare: func(trace.Collection) { h.remembered.Clear(false) }} },
	"missed root":            func(h *Heap) { h.hook = missRoots(h) },
	"skipped PostScanObject": func(h *Heap) { h.tracer.Engine = skipPostScan{h.tracer.Engine} },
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
