package refssuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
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
		e := must(h.NewEphemeron(h.m, gccore.Word(previous), gccore.Word(key.Get())))
		h.m.Store(ephemerons.Get(), i, e)
		w, _ := h.Get(e)
		key.Set(w.Ref())
	}
	return bench.Workload{Run: h.collect, Check: func(int) uint64 {
		return uint64(idOf(h.Value(ephemerons.Get().Get(n-1))) / n)
	}}
}

// oldWeakCase is one nursery collection with a thousand survivors, beside a million
// old objects. In the variant, each of those has a weak reference.
var oldWeakCase = bench.Case{
	Name:   "old-weak",
	Params: bench.Params{"objects": objects, "young": 1000},
	Want:   objects,
	Single: true,
	Peers: []bench.Peer{
		{Name: bench.Weft, Go: func(p bench.Params) bench.Workload { return weftNursery(p, false) }},
		{Name: "weft-references", Go: func(p bench.Params) bench.Workload { return weftNursery(p, true) }},
	},
}

// The checksum counts the old objects.
func weftNursery(p bench.Params, weak bool) bench.Workload {
	h, n := newWeftHeap(0), p.Get("objects")
	old, others, young := h.newArray(n), h.newArray(n), h.newArray(p.Get("young"))
	for i := range n {
		item := h.newItem(i)
		h.m.Store(old.Get(), i, item)
		if weak {
			item = must(h.NewReference(h.m, refproc.Weak, gccore.Word(item)))
		} else {
			item = h.newItem(i)
		}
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
		Run:   func() { check(h.m.CollectNursery()) },
		Check: func(int) uint64 { return uint64(n - h.Cleared(refproc.Weak)) },
	}
}
