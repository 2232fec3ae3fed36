package gctest

import (
	"runtime"
	"slices"
	"sync"

	"example.com/weft.git/gccore"
)

// A history says of each collection of a heap, by number, what kind it was.
type history struct{ kinds sync.Map }

func (h *history) record(c gccore.CollectionStats) { h.kinds.Store(c.Number, c.Kind) }

// kind waits for the mutator that collected to record it, which needs no safepoint.
func (h *history) kind(heap *gccore.Heap, number int) gccore.Kind {
	for {
		if kind, ok := h.kinds.Load(number); ok {
			return kind.(gccore.Kind)
		}
		select {
		case <-heap.Done():
			panic(gccore.ErrClosed)
		default:
			runtime.Gosched()
		}
	}
}

// CatchUp repeats on the shadow each collection that the heap has had, whichever
// mutator started it. It is due between a call that may collect and the next
// change to the shadow.
func (x *Machine) CatchUp() {
	heap := x.m.Heap()
	for collections := heap.Stats().Collections; x.replayed < collections; {
		x.replayed++
		x.collectShadow(x.history.kind(heap, x.replayed) == gccore.Nursery)
	}
}

func (x *Machine) collectShadow(nursery bool) {
	if !nursery {
		x.old = 0
	}
	for _, n := range x.living[x.old:] {
		n.marked = false
	}
	for _, n := range x.living[:x.old] {
		for _, child := range n.Edges {
			child.Reach()
		}
	}
	for _, r := range x.registers {
		r.node.Reach()
	}
	for _, f := range slices.Concat(x.pinned, x.immortal) {
		f.node.Reach()
	}
	if x.extension != nil {
		x.extension.Collect(nursery)
	}
	x.living = slices.DeleteFunc(x.living, func(n *Node) bool { return !n.marked })
	x.old = len(x.living)
}

// Reach makes a node survive the shadow's collection, with all that its edges reach.
func (n *Node) Reach() {
	if !n.Reached() {
		n.marked = true
		for _, child := range n.Edges {
			child.Reach()
		}
	}
}

// Reached reports whether the node survives the shadow's collection so far. Nil does.
func (n *Node) Reached() bool { return n == nil || n.marked }
