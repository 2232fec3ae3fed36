package refssuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
)

// These cases hold Weft against itself, to show how its costs grow.

// chainCase collects a chain of ephemerons, each of which is registered before the
// one that leads to it. The variants' ratios are their times over plain Weft's.
var chainCase = bench.Case{
	Name:   "ephemeron-chain",
	Params: bench.Params{"objects": objects / 10},
	Want:   1,
	Single: true,
	Peers: []bench.Peer{
		{Name: bench.Weft, Go: func(p bench.Params) bench.Workload { return weftChain(p.Get("objects")) }},
		{Name: "weft-10x", Go: func(p bench.Params) bench.Workload { return weftChain(10 * p.Get("objects")) }},
	},
}

// The checksum says whether the whole chain is still there.
func weftChain(n int) bench.Workload {
	h := newWeftHeap(0)
	ephemerons, key := h.newArray(n), h.m.Root(h.newItem(n))
	for i := n - 1; i >= 0; i-- {
		previous := h.newItem(i)
		e := must.Get(h.NewEphemeron(h.m, gccore.Word(previous), gccore.Word(key.Get())))
		h.m.Store(ephemerons.Get(), i, e)
		w, _ := h.Get(e)
		key.Set(w.Ref())
	}
	return bench.Workload{Run: h.collect, Check: func(int) uint64 {
		return uint64(idOf(h.Value(ephemerons.Get().Get(n-1))) / n)
	}}
}

// oldWeakCase is one nursery collection with a thousand survivors, beside a million
// old objects. In the variants, each of those has a weak reference, or is a key of a weak table.
var oldWeakCase = bench.Case{
	Name:   "old-weak",
	Params: bench.Params{"objects": objects, "young": 1000},
	Want:   objects,
	Single: true,
	Peers: []bench.Peer{
		{Name: bench.Weft, Go: weftNursery(func(h *weftHeap, _, _ gccore.Ref) gccore.Ref { return h.newItem(0) })},
		{Name: "weft-references", Go: weftNursery(func(h *weftHeap, _, item gccore.Ref) gccore.Ref {
			return must.Get(h.NewReference(h.m, refproc.Weak, gccore.Word(item)))
		})},
		{Name: "weft-entries", Go: weftNursery(func(h *weftHeap, table, item gccore.Ref) gccore.Ref {
			must.Do(h.Put(h.m, table, gccore.Word(item), gccore.Word(item)))
			return h.newItem(0)
		})},
	},
}

// companion returns a second object for an old item, and may make the item weakly held. It may collect.
type companion = func(h *weftHeap, table, item gccore.Ref) gccore.Ref

func weftNursery(other companion) func(bench.Params) bench.Workload {
	return func(p bench.Params) bench.Workload { return nurseryWorkload(p, other) }
}

// The checksum counts the old objects.
func nurseryWorkload(p bench.Params, other companion) bench.Workload {
	h, n := newWeftHeap(0), p.Get("objects")
	old, others, young := h.newArray(n), h.newArray(n), h.newArray(p.Get("young"))
	table := h.m.Root(must.Get(h.NewWeakKeyTable(h.m)))
	for i := range n {
		item := h.newItem(i)
		h.m.Store(old.Get(), i, item)
		item = other(h, table.Get(), item)
		h.m.Store(others.Get(), i, item)
	}
	h.collect()
	return bench.Workload{
		Before: func() {
			for i := range 10 * young.Get().Len() {
				item := h.newItem(i)
				h.m.Store(young.Get(), i/10, item)
			}
		},
		Run:   func() { must.Do(h.m.CollectNursery()) },
		Check: func(int) uint64 { return uint64(n - h.Cleared(refproc.Weak) - h.Cleared(refproc.Ephemeron)) },
	}
}
