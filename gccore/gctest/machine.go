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

// A Node is the shadow of an object. That of Nil is nil.
type Node struct {
	// Edges are its strong references. An [Extension] sets those of its own nodes.
	Edges []*Node

	identity uint64 // the mutator's number in the high half
	shape    *shape // nil if an Extension made the object
	filler   int    // payload bytes after the identity
	hash     uint64
	hashed   bool
	at       gccore.Ref // its object, as the history follows it
	marked   bool       // by the last collection that judged it, or so far by this one
}

func (n *Node) String() string {
	if n == nil {
		return "nil"
	}
	if n.shape == nil {
		return fmt.Sprintf("adopted object %d", uint32(n.identity))
	}
	return fmt.Sprintf("%s object %d", n.shape.name, uint32(n.identity))
}

func (n *Node) fill() []byte { return bytes.Repeat([]byte{byte(n.identity) | 1}, n.filler) }

// A register is a root, of any kind, with its shadow.
type register struct {
	node *Node
	get  func() gccore.Ref
	set  func(gccore.Ref)
}

// A fixed object is pinned or immortal, so a plain Ref to it stays valid.
type fixed struct {
	node *Node
	ref  gccore.Ref
}

// A Machine runs one mutator's part of a program, on a graph of its own.
type Machine struct {
	config    Config
	m         *gccore.Mutator
	number    uint64
	shapes    map[object.LayoutID]*shape
	choices   []*shape
	registers []register
	pinned    []fixed
	immortal  []fixed
	nodes     []*Node // by the low half of the identity

	extension Extension // may be nil
	history   *history
	replayed  int        // collections
	living    []*Node    // those that no collection has freed, oldest first
	old       int        // living[:old] have been promoted
	current   collection // the one being replayed

	// The history writes these too.
	tracked []*Node
	marked  map[int][]*Node // by the marking that ended in this collection
}

func newMachine(h *gccore.Heap, c Config, shapes map[object.LayoutID]*shape, past *history, number int) *Machine {
	x := &Machine{config: c, history: past, number: uint64(number), shapes: shapes, marked: map[int][]*Node{}}
	for _, id := range slices.Sorted(maps.Keys(shapes)) {
		x.choices = append(x.choices, shapes[id])
	}
	x.open(h)
	past.join(x)
	return x
}

// open gives the machine a mutator, and empty registers.
func (x *Machine) open(h *gccore.Heap) {
	x.m, x.registers = must(h.NewMutator(fmt.Sprint("machine ", x.number))), nil
	for len(x.registers) < registers {
		if x.config.Enqueuing&Slots != 0 {
			x.addSlotRegisters()
		}
		if x.config.Enqueuing&Objects != 0 {
			x.addCallbackRegister(false)
			x.addCallbackRegister(true)
		}
	}
}

func (x *Machine) close() { x.m.Close() }

func (x *Machine) addSlotRegisters() {
	local, global := x.m.Root(gccore.Nil), must(x.m.NewGlobal(gccore.Nil))
	stack := make([]gccore.Word, 1)
	must(x.m.Heap().AddRoots(gccore.Roots{Name: "stack", Encoding: nanBoxes, Stack: func() []gccore.Word { return stack }}))
	x.registers = append(x.registers,
		register{get: local.Get, set: local.Set},
		register{get: global.Get, set: global.Set},
		register{get: func() gccore.Ref { return nanBoxes.Unbox(stack[0]) }, set: func(r gccore.Ref) { stack[0] = nanBoxes.Box(r) }})
}

func (x *Machine) addCallbackRegister(pinning bool) {
	var held gccore.Ref
	must(x.m.Heap().AddRoots(gccore.Roots{Name: "callback", Pinning: pinning, Scan: func(visit func(gccore.Ref) gccore.Ref) {
		if now := visit(held); !pinning {
			held = now
		}
	}}))
	x.registers = append(x.registers, register{get: func() gccore.Ref { return held }, set: func(r gccore.Ref) { held = r }})
}

func (x *Machine) register(i int) *register { return &x.registers[i%len(x.registers)] }

func (r *register) load(n *Node, o gccore.Ref) {
	r.node = n
	r.set(o)
}

// allocate returns a new node and its object. It may collect.
func (x *Machine) allocate(s *shape, edges, filler int, alloc func(*gccore.Layout, int, int) (gccore.Ref, error)) (n *Node, o gccore.Ref) {
	n = &Node{identity: x.nextIdentity(), shape: s, Edges: make([]*Node, edges), filler: filler}
	defer func() {
		x.add(n)
		x.track(n, o)
	}()
	if s.host != nil {
		return n, must(s.host.Wrap(x.m, &goValue{n.identity, map[int]gccore.Ref{}}, filler))
	}
	o = must(alloc(s.layout, edges, 8+filler))
	expect(bytes.Count(o.Bytes(), []byte{0}) == 8+filler, n, "its new payload is not zero")
	for i := range edges {
		expect(o.Word(i) == 0, n, "its new slots are not zero")
		o.InitWord(i, s.word(gccore.Nil))
	}
	binary.LittleEndian.PutUint64(o.Bytes(), n.identity)
	copy(o.Bytes()[8:], n.fill())
	return n, o
}

func (x *Machine) nextIdentity() uint64 { return x.number<<32 | uint64(len(x.nodes)) }

// add gives birth to a node, after any collections that its allocation brought on.
func (x *Machine) add(n *Node) {
	x.CatchUp()
	x.nodes, x.living = append(x.nodes, n), append(x.living, n)
}

// Compare checks all that the roots reach against the shadow.
func (x *Machine) Compare() {
	x.CatchUp()
	found := map[*Node]gccore.Ref{}
	var queue []*Node
	reach := func(n *Node, o gccore.Ref) {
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
	if x.extension != nil {
		x.extension.Compare(reach)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n.shape == nil {
			continue
		}
		o := found[n]
		x.compareObject(n, o)
		for i, child := range n.Edges {
			reach(child, n.shape.edge(o, i))
		}
	}
}

func (x *Machine) compareObject(n *Node, o gccore.Ref) {
	s := n.shape
	expect(x.shapes[o.Layout()] == s && s.identity(o) == n.identity, n, "something else is in its place")
	expect(!n.hashed || gccore.Hash(o) == n.hash, n, "its hash changed")
	if s.host != nil {
		return
	}
	expect(o.Len() == len(n.Edges) && bytes.Equal(o.Bytes()[8:], n.fill()), n, "its length or payload changed")
	for i := range n.Edges {
		expect(o.Word(i) == s.word(s.edge(o, i)), n, "its tag bits changed")
	}
}

// audit checks that a full collection keeps exactly what the shadow reaches.
func (x *Machine) audit() {
	x.Compare()
	survivors := map[*Node]bool{}
	check(x.m.Walk(func(o gccore.Ref) {
		if s := x.shapes[o.Layout()]; s != nil && s.identity(o)>>32 == x.number {
			n := x.nodes[uint32(s.identity(o))]
			expect(!survivors[n], n, "the walk met it twice")
			survivors[n] = true
		}
	}))
	x.Compare()
	for _, n := range x.living {
		expect(survivors[n] || n.shape == nil, n, "it died reachable")
		delete(survivors, n)
	}
	for n := range survivors {
		expect(false, n, "it survived unreachable")
	}
}
