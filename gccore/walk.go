package gccore

import (
	"io"

	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/pprof"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Walk collects in full, and then calls visit once for each object that is left,
// in no order. The world is still stopped, so the rules for a [ScanFunc] hold,
// but visit may call [Heap.LayoutName] and [Host.Value].
func (m *Mutator) Walk(visit func(Ref)) error {
	h := m.heap
	return m.lead(func(p *pause) {
		if !h.plan.Collects() {
			each := func(o raw.Addr) { visit(Ref(o)) }
			h.plan.Immortal.Each(each)
			h.plan.Large.Each(each)
			return
		}
		for _, o := range p.collect(request{depth: plan.Full, requested: true, list: true}) {
			visit(o)
		}
	})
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
