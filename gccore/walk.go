package gccore

import (
	"io"

	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/pprof"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Walk collects in full, and then calls visit once for each object that is left,
// in no order. The world is still stopped, so the rules for a [ScanFunc] hold,
// but visit may call [Heap.LayoutName] and [Host.Value]. [Heap.Stats] would wait for ever.
func (m *Mutator) Walk(visit func(Ref)) error { return m.withSurvivors(func() { m.heap.walk(visit) }) }

// withSurvivors runs f in a full collection, while its survivors are marked and where they will stay.
func (m *Mutator) withSurvivors(f func()) error {
	return m.lead(func(p *pause) {
		if p.traced = f; m.heap.pace.Collects {
			p.collectAsked(pacer.Order{Depth: pacer.Full, InPlace: true})
		} else {
			f()
		}
	})
}

// walk reads the marks, so it needs no list of the survivors.
func (h *Heap) walk(visit func(Ref)) {
	layouts := *h.layouts.Load()
	for _, s := range h.spaces {
		s.Each(func(o raw.Addr) {
			// A mutator may have stopped inside Wrap, with an object that stands for nothing yet.
			if !layouts.Of(o).IsHost() || *position(Ref(o)) != 0 {
				visit(Ref(o))
			}
		})
	}
}

// WriteProfile collects in full, and writes the live objects and bytes of each
// layout in the format that go tool pprof reads.
func (m *Mutator) WriteProfile(w io.Writer) error {
	var rows []pprof.Row // by layout
	err := m.Walk(func(o Ref) {
		for len(rows) <= int(o.Layout()) {
			rows = append(rows, pprof.Row{Name: m.heap.LayoutName(object.LayoutID(len(rows)))})
		}
		rows[o.Layout()].Objects++
		rows[o.Layout()].Bytes += o.Size()
	})
	if err != nil {
		return err
	}
	m.Blocking(func() { err = pprof.Write(w, rows) })
	return err
}
