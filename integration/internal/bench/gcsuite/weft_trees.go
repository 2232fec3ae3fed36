package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

// The slots of every kind of tree node.
const (
	left = iota
	right
)

// A forest builds trees of one layout on one mutator.
type forest struct {
	m    *gccore.Mutator
	node *gccore.Layout
}

func (h *weftHeap) defineTree(bytes int) *gccore.Layout {
	spec := gccore.LayoutSpec{Name: "tree", Slots: 2, Bytes: bytes}
	if h.objects {
		spec.Scan = func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
			o.Init(left, visit(o.Get(left)))
			o.Init(right, visit(o.Get(right)))
		}
	}
	return must.Get(h.Define(spec))
}

func (f *forest) bottomUp(depth int) gccore.Ref {
	m := f.m
	if depth == 0 {
		return must.Get(m.Alloc(f.node))
	}
	scope := m.Scope()
	l := m.Root(f.bottomUp(depth - 1))
	r := m.Root(f.bottomUp(depth - 1))
	t := must.Get(m.Alloc(f.node))
	t.Init(left, l.Get())
	t.Init(right, r.Get())
	scope.Close()
	return t
}

func (f *forest) topDown(depth int) gccore.Ref {
	defer f.m.Scope().Close()
	t := f.m.Root(must.Get(f.m.Alloc(f.node)))
	f.populate(t.Get(), depth)
	return t.Get()
}

func (f *forest) populate(node gccore.Ref, depth int) {
	if depth == 0 {
		return
	}
	scope := f.m.Scope()
	t := f.m.Root(node)
	for side := range 2 {
		child := must.Get(f.m.Alloc(f.node))
		f.m.Store(t.Get(), side, child)
	}
	f.populate(t.Get().Get(left), depth-1)
	f.populate(t.Get().Get(right), depth-1)
	scope.Close()
}

func countNodes(t gccore.Ref) int {
	l := t.Get(left)
	if l == gccore.Nil {
		return 1
	}
	return 1 + countNodes(l) + countNodes(t.Get(right))
}

func (h *weftHeap) binaryTrees(node *gccore.Layout, stretch int) int {
	f := &forest{h.mutator(), node}
	defer f.m.Close()
	sum := countNodes(f.bottomUp(stretch))
	longLived := f.m.Root(f.bottomUp(stretch - 1))
	for depth := 4; depth < stretch; depth += 4 {
		for range 1 << (stretch + 3 - depth) {
			sum += countNodes(f.bottomUp(depth))
		}
	}
	return sum + countNodes(longLived.Get())
}

func weftBinaryTrees(h *weftHeap, p bench.Params) bench.Workload {
	node := h.defineTree(0)
	return bench.Checked(func() int { return h.binaryTrees(node, p.Get("depth")) })
}

func weftTwoMutators(h *weftHeap, p bench.Params) bench.Workload {
	node := h.defineTree(0)
	return bench.Checked(func() int {
		other := make(chan int)
		go func() { other <- h.binaryTrees(node, p.Get("depth")) }()
		return h.binaryTrees(node, p.Get("depth")) + <-other
	})
}

func weftGCBench(h *weftHeap, p bench.Params) bench.Workload {
	stretch, length := p.Get("depth"), p.Get("array")
	f, floats := &forest{h.mutator(), h.defineTree(8)}, h.define("floats", 0, 8*length)
	return bench.Checked(func() int {
		defer f.m.Scope().Close()
		sum := countNodes(f.bottomUp(stretch))
		longLived := f.m.Root(f.topDown(stretch - 2))
		array := f.m.Root(must.Get(f.m.Alloc(floats)))
		half := object.Payload[float64](array.Get())[:length/2]
		for i := range half {
			half[i] = float64(i)
		}
		for depth := 4; depth <= stretch-2; depth += 2 {
			trees := 2 * treeSize(stretch) / treeSize(depth)
			for range trees - 1 {
				f.topDown(depth)
			}
			sum += countNodes(f.topDown(depth))
			for range trees - 1 {
				f.bottomUp(depth)
			}
			sum += countNodes(f.bottomUp(depth))
		}
		return sum + countNodes(longLived.Get()) + int(object.Payload[float64](array.Get())[1000])
	})
}
