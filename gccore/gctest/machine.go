package gctest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

const registers = 12

// A node is the shadow of an object.
type node struct {
	identity uint64 // the mutator's number in the high half
	shape    *shape
	edges    []*node
	filler   int // payload bytes after the identity
	hash     uint64
	hashed   bool
}

func (n *node) String() string {
	if n == nil {
		return "nil"
	}
	return fmt.Sprintf("%s object %d", n.shape.name, uint32(n.identity))
}

func (n *node) fill() []byte { return bytes.Repeat([]byte{byte(n.identity) | 1}, n.filler) }

// A register is a root, of any kind, with its shadow.
type register struct {
	node *node
	get  func() gccore.Ref
	set  func(gccore.Ref)
}

// A fixed object is pinned or immortal, so a plain Ref to it stays valid.
type fixed struct {
	node *node
	ref  gccore.Ref
}

// A machine runs one mutator's part of a program, on a graph of its own.
type machine struct {
	m         *gccore.Mutator
	collects  bool
	number    uint64
	shapes    map[object.LayoutID]*shape
	choices   []*shape
	registers []register
	pinned    []fixed
	immortal  []fixed
	nodes     []*node // by the low half of the identity
}

func newMachine(h *gccore.Heap, c Config, shapes map[object.LayoutID]*shape, number int) *machine {
	x := &machine{collects: c.Options.Plan != gccore.NoGC, number: uint64(number), shapes: shapes}
	for _, id := range slices.Sorted(maps.Keys(shapes)) {
		x.choices = append(x.choices, shapes[id])
	}
	x.m = must(h.NewMutator(fmt.Sprint("machine ", number)))
	for len(x.registers) < registers {
		if c.Enqueuing&Slots != 0 {
			x.addSlotRegisters()
		}
		if c.Enqueuing&Objects != 0 {
			x.addCallbackRegister(false)
			x.addCallbackRegister(true)
		}
	}
	return x
}

func (x *machine) close() { x.m.Close() }

func (x *machine) addSlotRegisters() {
	local, global := x.m.Root(gccore.Nil), must(x.m.NewGlobal(gccore.Nil))
	stack := make([]gccore.Word, 1)
	must(x.m.Heap().AddRoots(gccore.Roots{Name: "stack", Encoding: nanBoxes, Stack: func() []gccore.Word { return stack }}))
	x.registers = append(x.registers,
		register{get: local.Get, set: local.Set},
		register{get: global.Get, set: global.Set},
		register{get: func() gccore.Ref { return nanBoxes.Unbox(stack[0]) }, set: func(r gccore.Ref) { stack[0] = nanBoxes.Box(r) }})
}

func (x *machine) addCallbackRegister(pinning bool) {
	var held gccore.Ref
	must(x.m.Heap().AddRoots(gccore.Roots{Name: "callback", Pinning: pinning, Scan: func(visit func(gccore.Ref) gccore.Ref) {
		if now := visit(held); !pinning {
			held = now
		}
	}}))
	x.registers = append(x.registers, register{get: func() gccore.Ref { return held }, set: func(r gccore.Ref) { held = r }})
}

func (x *machine) register(i int) *register { return &x.registers[i%len(x.registers)] }

func (r *register) load(n *node, o gccore.Ref) {
	r.node = n
	r.set(o)
}

// allocate returns a new node and its object. It may collect.
func (x *machine) allocate(s *shape, edges, filler int, alloc func(*gccore.Layout, int, int) (gccore.Ref, error)) (*node, gccore.Ref) {
	n := &node{identity: x.number<<32 | uint64(len(x.nodes)), shape: s, edges: make([]*node, edges), filler: filler}
	x.nodes = append(x.nodes, n)
	if s.host != nil {
		return n, must(s.host.Wrap(x.m, &goValue{n.identity, map[int]gccore.Ref{}}, filler))
	}
	o := must(alloc(s.layout, edges, 8+filler))
	expect(bytes.Count(o.Bytes(), []byte{0}) == 8+filler, n, "its new payload is not zero")
	for i := range edges {
		expect(o.Word(i) == 0, n, "its new slots are not zero")
		o.InitWord(i, s.word(gccore.Nil))
	}
	binary.LittleEndian.PutUint64(o.Bytes(), n.identity)
	copy(o.Bytes()[8:], n.fill())
	return n, o
}

// compare checks all that the roots reach against the shadow, and returns where
// each node's object is.
func (x *machine) compare() map[*node]gccore.Ref {
	found := map[*node]gccore.Ref{}
	var queue []*node
	reach := func(n *node, o gccore.Ref) {
		expect((n == nil) == (o == gccore.Nil), n, "only one of the heap and the shadow has an edge to it")
		if at, seen := found[n]; seen {
			expect(at == o, n, "it has two versions")
		} else if n != nil {
			found[n] = o
			queue = append(queue, n)
		}
	}
	for _, r := range x.registers {
		reach(r.node, r.get())
	}
	for _, f := range slices.Concat(x.pinned, x.immortal) {
		reach(f.node, f.ref)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		o := found[n]
		x.compareObject(n, o)
		for i, child := range n.edges {
			reach(child, n.shape.edge(o, i))
		}
	}
	return found
}

func (x *machine) compareObject(n *node, o gccore.Ref) {
	s := n.shape
	expect(x.shapes[o.Layout()] == s && s.identity(o) == n.identity, n, "something else is in its place")
	expect(!n.hashed || gccore.Hash(o) == n.hash, n, "its hash changed")
	if s.host != nil {
		return
	}
	expect(o.Len() == len(n.edges) && bytes.Equal(o.Bytes()[8:], n.fill()), n, "its length or payload changed")
	for i := range n.edges {
		expect(o.Word(i) == s.word(s.edge(o, i)), n, "its tag bits changed")
	}
}

// audit checks that a full collection keeps exactly what the shadow reaches.
func (x *machine) audit() {
	x.compare()
	survivors := map[*node]bool{}
	check(x.m.Walk(func(o gccore.Ref) {
		if s := x.shapes[o.Layout()]; s != nil && s.identity(o)>>32 == x.number {
			n := x.nodes[uint32(s.identity(o))]
			expect(!survivors[n], n, "the walk met it twice")
			survivors[n] = true
		}
	}))
	found := x.compare()
	for _, n := range x.nodes {
		_, reachable := found[n]
		expect(survivors[n] == (reachable || !x.collects), n, "it survived unreachable, or died reachable")
	}
}
