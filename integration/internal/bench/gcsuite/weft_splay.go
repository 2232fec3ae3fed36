package gcsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
	"example.com/weft.git/integration/internal/must"
)

// The slots of a splay node, after its children.
const (
	nodePayload = right + 1 + iota
	nodeKey
)

func keyOf(n gccore.Ref) int { return untag(n.Word(nodeKey)) }

type splayer struct {
	m                                 *gccore.Mutator
	node, branch, leaf, numbers, text *gccore.Layout
	sides                             gccore.Local // the header node of top-down splaying
}

func weftSplay(h *weftHeap, p bench.Params) bench.Workload {
	nodes, depth, steps := p.Get("nodes"), p.Get("depth"), p.Get("steps")
	m := h.mutator()
	s := &splayer{
		m: m, node: h.defineKeyed("node", nodeKey+1), branch: h.define("branch", 2, 0), leaf: h.define("leaf", 2, 0),
		numbers: h.define("numbers", 0, 8*leafNumbers), text: h.define("text", 0, leafText),
	}
	return bench.Checked(func() int {
		defer m.Scope().Close()
		var random collectors.Random
		s.sides = m.Root(must.Get(m.Alloc(s.node)))
		root := m.Root(s.newNode(0, depth, 0))
		for i := 1; i < nodes+steps; i++ {
			n := s.newNode(random.Below(1<<30)<<32|i, depth, i)
			s.insert(root.Get(), n)
			if i >= nodes {
				n = s.removePredecessor(n)
			}
			root.Set(n)
		}
		return s.sum(root.Get())
	})
}

func (s *splayer) newNode(key, depth, step int) gccore.Ref {
	defer s.m.Scope().Close()
	tree := s.m.Root(s.newPayload(depth, step))
	n := must.Get(s.m.Alloc(s.node))
	n.Init(nodePayload, tree.Get())
	n.InitWord(nodeKey, tag(key))
	return n
}

func (s *splayer) newPayload(depth, step int) gccore.Ref {
	m, kind := s.m, s.branch
	scope := m.Scope()
	var l, r gccore.Local
	if depth > 0 {
		l = m.Root(s.newPayload(depth-1, step))
		r = m.Root(s.newPayload(depth-1, step))
	} else {
		kind = s.leaf
		l = m.Root(must.Get(m.Alloc(s.numbers)))
		r = m.Root(must.Get(m.Alloc(s.text)))
		numbers := object.Payload[int](l.Get())
		for i := range numbers {
			numbers[i] = step + i
		}
		r.Get().Bytes()[leafText-1] = byte(step & 127)
	}
	o := must.Get(m.Alloc(kind))
	o.Init(left, l.Get())
	o.Init(right, r.Get())
	scope.Close()
	return o
}

func (s *splayer) sum(o gccore.Ref) int {
	switch {
	case o == gccore.Nil:
		return 0
	case o.Layout() == s.leaf.ID():
		return object.Payload[int](o.Get(left))[leafNumbers-1] + int(o.Get(right).Bytes()[leafText-1])
	}
	sum := 0
	for i := range min(o.Len(), nodeKey) {
		sum += s.sum(o.Get(i))
	}
	return sum
}

// toward returns the side of t on which key belongs.
func toward(key int, t gccore.Ref) int {
	if key < keyOf(t) {
		return left
	}
	return right
}

func (s *splayer) insert(t, n gccore.Ref) {
	t = s.splay(t, keyOf(n))
	side := toward(keyOf(n), t)
	s.m.Store(n, 1-side, t)
	s.m.Store(n, side, t.Get(side))
	s.m.Store(t, side, gccore.Nil)
}

func (s *splayer) removePredecessor(t gccore.Ref) gccore.Ref {
	if t.Get(left) == gccore.Nil {
		return t.Get(right)
	}
	s.m.Store(t, left, s.splay(t.Get(left), keyOf(t)).Get(left))
	return t
}

// splay takes the same steps as the Go peer's, for a key that is not in the tree.
func (s *splayer) splay(t gccore.Ref, key int) gccore.Ref {
	m, sides := s.m, s.sides.Get()
	tails := [2]gccore.Ref{sides, sides} // of the larger keys, and of the smaller
	for side := toward(key, t); t.Get(side) != gccore.Nil; side = toward(key, t) {
		if child := t.Get(side); toward(key, child) == side {
			m.Store(t, side, child.Get(1-side))
			m.Store(child, 1-side, t)
			if t = child; t.Get(side) == gccore.Nil {
				break
			}
		}
		m.Store(tails[side], side, t)
		tails[side], t = t, t.Get(side)
	}
	for side := range 2 {
		m.Store(tails[side], side, t.Get(1-side))
		m.Store(t, 1-side, sides.Get(side))
		m.Store(sides, side, gccore.Nil)
	}
	return t
}
