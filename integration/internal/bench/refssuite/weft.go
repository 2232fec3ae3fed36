package refssuite

import (
	"time"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
)

// A weftHeap is a heap with default settings. Any error ends the process.
type weftHeap struct {
	*refproc.Processor
	m             *gccore.Mutator
	items, arrays *gccore.Layout
	pauses        []time.Duration
}

func newWeftHeap(limit int) *weftHeap {
	h := new(weftHeap)
	heap := must.Get(gccore.New(gccore.Options{Limit: limit, OnCollect: func(c gccore.CollectionStats) { h.pauses = append(h.pauses, c.Pause) }}))
	h.Processor, h.m = must.Get(refproc.New(heap, refproc.Options{})), must.Get(heap.NewMutator("bench"))
	h.items = must.Get(heap.Define(gccore.LayoutSpec{Name: "item", Bytes: 16}))
	h.arrays = must.Get(heap.Define(gccore.LayoutSpec{Name: "array"}))
	return h
}

// weft returns the peer that does an operation on so many objects.
func weft(operation func(h *weftHeap, n int) int) bench.Peer {
	return bench.Peer{Name: bench.Weft, Go: func(p bench.Params) bench.Workload {
		h := newWeftHeap(p.Get("heap"))
		w := bench.Checked(func() int {
			defer h.m.Scope().Close()
			return operation(h, p.Get("objects"))
		})
		w.Before, w.Pauses = h.collect, func() []time.Duration { return h.pauses }
		return w
	}}
}

// newItem may collect.
func (h *weftHeap) newItem(id int) gccore.Ref {
	o := must.Get(h.m.Alloc(h.items))
	*o.PayloadWord(0) = gccore.Word(id)
	return o
}

// newArray may collect.
func (h *weftHeap) newArray(n int) gccore.Local {
	return h.m.Root(must.Get(h.m.AllocSized(h.arrays, n, 0)))
}

func (h *weftHeap) collect() { must.Do(h.m.Collect()) }

func idOf(item gccore.Word) int { return int(*item.Ref().PayloadWord(0)) }

func weftWeak(h *weftHeap, n int) int {
	items, refs := h.newArray(n), h.newArray(n)
	for i := range n {
		item := h.newItem(i)
		h.m.Store(items.Get(), i, item)
		ref := must.Get(h.NewReference(h.m, refproc.Weak, gccore.Word(item)))
		h.m.Store(refs.Get(), i, ref)
	}
	for i := 1; i < n; i += 2 {
		h.m.Store(items.Get(), i, gccore.Nil)
	}
	h.collect()
	sum := 0
	for i := range n {
		if item, ok := h.Get(refs.Get().Get(i)); ok {
			sum += idOf(item)
		} else {
			sum++
		}
	}
	return sum
}

func weftFinalize(h *weftHeap, n int) int {
	items, queue := h.newArray(n), h.m.Root(must.Get(h.NewQueue(h.m, refproc.InOrder)))
	for i := range n {
		item := h.newItem(i)
		h.m.Store(items.Get(), i, item)
		must.Get(h.AddFinalizer(h.m, gccore.Word(item), queue.Get(), 0))
	}
	items.Set(gccore.Nil)
	h.collect()
	sum := 0
	for notice := range h.Drain(queue) {
		sum += idOf(notice.Object)
	}
	return sum
}

func weftWeakTable(h *weftHeap, n int) int {
	var random collectors.Random
	table, kept, key := h.m.Root(must.Get(h.NewWeakKeyTable(h.m))), h.newArray(n/2), h.m.Root(gccore.Nil)
	sum := 0
	for i := range n {
		key.Set(h.newItem(i))
		value := h.newItem(i)
		must.Do(h.Put(h.m, table.Get(), gccore.Word(key.Get()), gccore.Word(value)))
		if i%2 == 0 {
			h.m.Store(kept.Get(), i/2, key.Get())
		}
		found, _ := h.Lookup(table.Get(), kept.Get().Word(random.Below(i/2+1)))
		sum += idOf(found)
	}
	key.Set(gccore.Nil)
	h.collect()
	return sum + h.Len(table.Get())
}
