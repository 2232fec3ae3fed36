package gctest

import (
	"slices"
	"sync"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/trace"
)

// A history watches a heap's collections, for its machines to repeat. It runs while the
// world is stopped, which orders it with each machine's own use of its nodes.
type history struct {
	mu          sync.Mutex
	machines    []*Machine
	collections []collection // by number, from one
}

type collection struct{ nursery, promotes, marking bool }

func (h *history) join(x *Machine) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.machines = append(h.machines, x)
}

// Marked notes what a marking has reached. That includes objects that have died since,
// which depends on the order of marking, so the shadow has to be told.
func (h *history) Marked(number int, c trace.Collection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, x := range h.machines {
		for _, n := range x.tracked {
			if _, reached := c.Locate(n.at); reached {
				x.marked[number] = append(x.marked[number], n)
			}
		}
	}
}

// Traced follows the objects of all nodes, without keeping them alive.
func (h *history) Traced(number int, c trace.Collection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if number > len(h.collections) { // a compaction comes under the same number
		h.collections = append(h.collections, collection{c.Nursery(), c.Promotes(), c.Marking()})
	}
	for _, x := range h.machines {
		x.tracked = slices.DeleteFunc(x.tracked, func(n *Node) bool {
			var reached bool
			n.at, reached = c.Locate(n.at)
			return !reached
		})
	}
}

// track starts following a node's object, unless it is being followed.
func (x *Machine) track(n *Node, o gccore.Ref) {
	if n != nil && n.at == gccore.Nil {
		n.at, x.tracked = o, append(x.tracked, n)
	}
}

// CatchUp repeats on the shadow each collection that the heap has had, whichever
// mutator started it. It is due between a call that may collect and the next
// change to the shadow.
func (x *Machine) CatchUp() {
	for x.replayed < len(x.history.collections) {
		x.current = x.history.collections[x.replayed]
		x.replayed++
		x.collectShadow(x.current.nursery)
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
	for _, n := range x.marked[x.replayed] {
		n.Reach()
	}
	delete(x.marked, x.replayed)
	if x.extension != nil {
		x.extension.Collect(nursery)
	}
	x.living = slices.DeleteFunc(x.living, func(n *Node) bool { return !n.marked })
	if x.current.promotes {
		x.old = len(x.living)
	}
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
