package gccore

import (
	"fmt"
	"slices"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/tracer"
)

// Roots describes references that a runtime keeps in Go memory of its own. The
// heap reads them only during a collection, so they need no barrier. The rules
// for a [ScanFunc] hold for both callbacks.
type Roots struct {
	Name string // for errors

	// Stack, if set, returns words that the collector reads and updates in place,
	// such as the used part of a VM's stack. Encoding says which are references.
	// No word may be in two stacks.
	Stack    func() []Word
	Encoding Encoding

	// Scan, if set, names objects one by one, and stores what visit returns.
	Scan func(visit func(Ref) Ref)
	// Pinning says that Scan cannot store new addresses, so its objects stay put.
	Pinning bool

	words []Word // keeps what Stack returned alive while it is traced
	index int    // in the heap's sources
}

// AddRoots registers roots until remove is called.
func (h *Heap) AddRoots(r Roots) (remove func(), err error) {
	problem := encodingProblem(r.Encoding)
	switch {
	case r.Stack == nil && r.Scan == nil:
		problem = "neither Stack nor Scan is set"
	case r.Pinning && r.Scan == nil:
		problem = "Pinning needs a Scan callback"
	}
	if problem != "" {
		return nil, fmt.Errorf("gccore: roots %q: %s", r.Name, problem)
	}
	err = h.locked(func() error {
		r.index, h.sources = len(h.sources), append(h.sources, &r)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if last := len(h.sources) - 1; r.index <= last && h.sources[r.index] == &r {
			h.sources[r.index], h.sources[last].index = h.sources[last], r.index
			h.sources = shrunk(slices.Delete(h.sources, last, last+1))
		}
	}, nil
}

func (h *Heap) eachSource(f func(*Roots)) {
	for _, r := range h.sources {
		f(r)
	}
	for _, m := range h.mutators {
		for _, r := range m.wrapping {
			f(r)
		}
	}
}

// pinAll pins every object that has a reference which cannot be updated. It runs
// before any tracing, since another edge might reach the object first.
func (h *Heap) pinAll(t *tracer.Tracer) {
	pin := func(o Ref) Ref {
		if o != Nil {
			t.Trace.Pin(raw.Addr(o))
		}
		return o
	}
	pinChildren := func(holders []raw.Addr) {
		for _, o := range holders {
			if info := t.Layouts.Of(o); info.Pinning {
				info.Scan(Ref(o), pin)
			}
		}
	}
	for o := range h.pins {
		pin(o)
	}
	h.eachSource(func(r *Roots) {
		if r.Pinning {
			r.Scan(pin)
		}
	})
	pinChildren(h.pinners.due(t.Nursery()))
	if t.Nursery() && h.pinners.old > 0 {
		pinChildren(h.journal.objects)
	}
}

// traceRoots hands the tracer everything that a trace starts from.
func (h *Heap) traceRoots(t *tracer.Tracer) {
	h.traceRemembered(t)
	visit := t.Root
	for _, m := range h.mutators {
		if len(m.locals) > 0 {
			t.RootSlots(raw.AddrOf(&m.locals[0]), len(m.locals), Encoding{})
		}
	}
	h.eachSource(func(r *Roots) {
		if r.Stack != nil {
			if r.words = r.Stack(); len(r.words) > 0 {
				t.RootSlots(raw.AddrOf(&r.words[0]), len(r.words), r.Encoding)
			}
		}
		if r.Scan != nil {
			r.Scan(visit)
		}
	})
	h.globals.scan(t.Nursery(), visit)
	for o := range h.pins {
		visit(o)
	}
	for _, o := range h.immortals.due(t.Nursery()) {
		visit(Ref(o))
	}
}

// traceRemembered empties the remembered set, which only a nursery collection
// needs to trace. A full one watches every survivor again as it marks it.
func (h *Heap) traceRemembered(t *tracer.Tracer) {
	for _, s := range h.journal.slots {
		s.Forget(func(first raw.Addr, n int) {
			if t.Nursery() && s.Object.Header()&raw.Watched != 0 { // or else all of it follows
				t.RememberedSlots(first, n, t.Layouts.Of(s.Object).Encoding)
			}
		})
	}
	if t.Nursery() {
		for _, o := range h.journal.objects {
			o.SetHeader(o.Header() | raw.Watched)
			t.Rescan(o)
		}
	}
	h.journal.clear()
}
