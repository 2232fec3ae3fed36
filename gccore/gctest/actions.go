package gctest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/probe"
)

// An op is one step of a program. The action gives its operands their meaning.
type op struct {
	mutator, action int
	a, b, c         int
}

func (o op) String() string {
	return fmt.Sprintf("mutator %d: %s %d %d %d", o.mutator, actions[o.action].name, o.a, o.b, o.c)
}

var actions = []struct {
	name   string
	weight int
	do     func(*Machine, op)
}{
	{"new", 160, (*Machine).newObject},
	{"web", 1, (*Machine).newWeb},
	{"immortal", 2, (*Machine).newImmortal},
	{"garbage", 10, (*Machine).makeGarbage},
	{"store", 200, (*Machine).store},
	{"attach", 60, (*Machine).attach},
	{"vine", 8, (*Machine).newVine},
	{"graft", 60, func(x *Machine, o op) { x.transplant(o, true) }},
	{"pluck", 40, func(x *Machine, o op) { x.transplant(o, false) }},
	{"load", 60, (*Machine).load},
	{"fill", 8, (*Machine).fillSlots},
	{"copy", 20, (*Machine).copySlots},
	{"drop", 15, func(x *Machine, o op) { x.register(o.a).load(nil, gccore.Nil) }},
	{"hash", 20, (*Machine).hash},
	{"pin", 8, (*Machine).pin},
	{"unpin", 8, (*Machine).unpin},
	{"block", 8, func(x *Machine, _ op) { x.m.Blocking(runtime.Gosched) }},
	{"nursery", 20, func(x *Machine, _ op) { check(x.m.CollectNursery()); x.Compare() }},
	{"age", 15, func(x *Machine, _ op) { check(probe.Collect(x.m, pacer.Order{Age: true})); x.Compare() }},
	{"mark", 30, func(x *Machine, o op) { check(probe.Collect(x.m, o.step(true))) }},
	{"hide", 6, (*Machine).hide},
	{"pretenure", 30, func(x *Machine, o op) { check(probe.Pretenure(x.m, o.step(o.c%4 == 0))) }},
	{"full", 2, func(x *Machine, _ op) { check(x.m.Collect()) }},
	{"compare", 6, func(x *Machine, _ op) { x.Compare() }},
	{"audit", 2, func(x *Machine, _ op) { x.audit() }},
	{"clone", 3, (*Machine).moveToClone},
	{"extension", 0, func(x *Machine, o op) { x.extension.Step(o.a, o.b, o.c) }},
}

func generate(r *rand.Rand, length int, c Config) []op {
	var urn []int
	for i, a := range actions {
		urn = append(urn, slices.Repeat([]int{i}, a.weight)...)
	}
	if c.Extend != nil {
		urn = append(urn, slices.Repeat([]int{len(actions) - 1}, len(urn))...)
	}
	program := make([]op, length)
	for i := range program {
		program[i] = op{r.IntN(c.Mutators), urn[r.IntN(len(urn))], r.IntN(1 << 14), r.IntN(1 << 14), r.IntN(1 << 14)}
	}
	return program
}

// step returns an order that takes a step of any cycle, whose length the operands choose.
func (o op) step(start bool) pacer.Order {
	return pacer.Order{Mark: start, Step: 1 + o.a%(1<<(o.b%14))}
}

func (x *Machine) choose(i int) *shape { return x.choices[i%len(x.choices)] }

// sizes is mostly small, with some of a few KiB, some that the plan delegate
// queues, and some that are large by their slots or by their payload.
func sizes(i int) (edges, filler int) {
	switch kind, n := i%32, i/32; kind {
	case 0:
		return 2048 + n, 0
	case 1:
		return 2, 15_000 + 120*n
	case 2:
		return 60 + n, n
	case 3:
		return 500 + n/8, n
	case 4, 5:
		return n % 4, 8 * n
	default:
		return 1 + kind%4, n % 20
	}
}

func (x *Machine) newObject(o op) {
	edges, filler := sizes(o.c)
	x.register(o.a).load(x.allocate(x.choose(o.b), edges, filler, x.m.AllocSized))
}

// newWeb builds a graph wide enough for several workers, and tangled enough for
// them to race for its objects.
func (x *Machine) newWeb(o op) {
	const size, degree = 2100, 4
	r, hub := rand.New(rand.NewPCG(uint64(o.c), 0)), x.register(o.a)
	hub.load(x.allocate(x.choose(o.b), size, 0, x.m.AllocSized))
	for i := range size {
		n, ref := x.allocate(x.choose(r.Int()), degree, 0, x.m.AllocSized)
		x.link(hub.node, hub.get(), i, n, ref)
		for e := range degree {
			j := r.IntN(i + 1)
			x.link(n, ref, e, hub.node.Edges[j], hub.node.shape.edge(hub.get(), j))
		}
	}
}

// newVine puts a list in front of what a register holds, which takes many steps to mark.
func (x *Machine) newVine(o op) {
	r := x.register(o.a)
	for range 1 + o.c%48 {
		n, ref := x.allocate(x.choose(o.b), 2, 0, x.m.AllocSized)
		x.link(n, ref, 0, r.node, r.get())
		r.load(n, ref)
	}
}

// descend follows first edges from a register, for as long as they lead to objects with edges.
func (x *Machine) descend(register, steps int) (*Node, gccore.Ref, bool) {
	r, ok := x.holder(register)
	n, o := r.node, r.get()
	for ; ok && steps > 0 && n.Edges[0].hasEdges(); steps-- {
		n, o = n.Edges[0], n.shape.edge(o, 0)
	}
	return n, o, ok
}

// transplant moves an edge from deep in the graph, where a marker comes late, to a register
// or an object near one, where it may have been already.
func (x *Machine) transplant(o op, toObject bool) {
	from, fromRef, ok := x.descend(o.a, o.c%32)
	if !ok {
		return
	}
	child, ref := from.Edges[0], from.shape.edge(fromRef, 0)
	x.link(from, fromRef, 0, nil, gccore.Nil)
	if to, toRef, ok := x.descend(o.b, o.c/32%2); ok && toObject {
		x.link(to, toRef, len(to.Edges)-1, child, ref)
	} else {
		x.register(o.b).load(child, ref)
	}
}

// hide transplants an edge just after a marking has begun, and lets that finish.
func (x *Machine) hide(o op) {
	check(probe.Collect(x.m, pacer.Order{Mark: true, Step: 1 + o.c%512}))
	x.CatchUp()
	x.transplant(o, o.c%3 > 0)
	check(probe.Collect(x.m, pacer.Order{Hurry: true}))
	x.Compare()
}

func (x *Machine) newImmortal(o op) {
	if s := x.choose(o.b); s.host == nil {
		edges, filler := sizes(o.c)
		n, ref := x.allocate(s, edges, filler, x.m.AllocImmortal)
		x.immortal = append(x.immortal, fixed{n, ref})
		x.register(o.a).load(n, ref)
	}
}

func (x *Machine) makeGarbage(o op) {
	for i := range o.a % 64 {
		x.allocate(x.choose(o.b), 1, i*o.c%2000, x.m.AllocSized)
	}
}

func (x *Machine) link(n *Node, o gccore.Ref, i int, child *Node, ref gccore.Ref) {
	n.Edges[i] = child
	n.shape.setEdge(x.m, o, i, ref)
}

// holder returns a register if its object has edges.
func (x *Machine) holder(i int) (*register, bool) {
	r := x.register(i)
	return r, r.node.hasEdges()
}

func (n *Node) hasEdges() bool { return n != nil && n.shape != nil && len(n.Edges) > 0 }

func (x *Machine) store(o op) {
	if r, ok := x.holder(o.a); ok {
		child := x.register(o.b)
		x.link(r.node, r.get(), o.c%len(r.node.Edges), child.node, child.get())
	}
}

// attach makes an object that only an edge keeps alive, which tests the barrier.
func (x *Machine) attach(o op) {
	if r, ok := x.holder(o.a); ok {
		n, ref := x.allocate(x.choose(o.b), 2, 0, x.m.AllocSized)
		x.link(r.node, r.get(), o.c%len(r.node.Edges), n, ref)
	}
}

func (x *Machine) load(o op) {
	if r, ok := x.holder(o.a); ok {
		if i := o.c % len(r.node.Edges); r.node.Edges[i] != nil {
			x.register(o.b).load(r.node.Edges[i], r.node.shape.edge(r.get(), i))
		}
	}
}

func (x *Machine) copySlots(o op) {
	dst, dstOK := x.holder(o.a)
	src, srcOK := x.holder(o.b)
	if !dstOK || !srcOK || dst.node.shape.host != nil || src.node.shape != dst.node.shape {
		return
	}
	to, from := o.c%len(dst.node.Edges), o.a%len(src.node.Edges)
	n := copy(dst.node.Edges[to:], src.node.Edges[from:])
	x.m.CopySlots(dst.get(), to, src.get(), from, n)
}

func (x *Machine) hash(o op) {
	if r := x.register(o.a); r.node != nil && !r.node.hashed {
		r.node.hash, r.node.hashed = gccore.Hash(r.get()), true
	}
}

func (x *Machine) pin(o op) {
	if r := x.register(o.a); r.node != nil {
		check(x.m.Pin(r.get()))
		x.pinned = append(x.pinned, fixed{r.node, r.get()})
	}
}

func (x *Machine) unpin(o op) {
	if len(x.pinned) > 0 {
		i := o.a % len(x.pinned)
		x.m.Unpin(x.pinned[i].ref)
		x.pinned = slices.Delete(x.pinned, i, i+1)
	}
}

func (x *Machine) fillSlots(o op) {
	r, ok := x.holder(o.a)
	if !ok || r.node.shape.host != nil {
		return
	}
	child, first := x.register(o.b), o.c%len(r.node.Edges)
	edges := r.node.Edges[first:][:o.b%(len(r.node.Edges)-first+1)]
	for i := range edges {
		edges[i] = child.node
	}
	x.m.FillSlots(r.get(), first, len(edges), r.node.shape.word(child.get()))
}
