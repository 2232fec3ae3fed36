package gctest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"example.com/weft.git/gccore"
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
	do     func(*machine, op)
}{
	{"new", 160, (*machine).newObject},
	{"web", 1, (*machine).newWeb},
	{"immortal", 2, (*machine).newImmortal},
	{"garbage", 10, (*machine).makeGarbage},
	{"store", 200, (*machine).store},
	{"attach", 60, (*machine).attach},
	{"load", 60, (*machine).load},
	{"copy", 20, (*machine).copySlots},
	{"drop", 15, func(x *machine, o op) { x.register(o.a).load(nil, gccore.Nil) }},
	{"hash", 20, (*machine).hash},
	{"pin", 8, (*machine).pin},
	{"unpin", 8, (*machine).unpin},
	{"block", 8, func(x *machine, _ op) { x.m.Blocking(runtime.Gosched) }},
	{"nursery", 20, func(x *machine, _ op) { check(x.m.CollectNursery()); x.compare() }},
	{"full", 4, func(x *machine, _ op) { check(x.m.Collect()) }},
	{"compare", 6, func(x *machine, _ op) { x.compare() }},
	{"audit", 2, func(x *machine, _ op) { x.audit() }},
}

func generate(r *rand.Rand, length, mutators int) []op {
	var urn []int
	for i, a := range actions {
		urn = append(urn, slices.Repeat([]int{i}, a.weight)...)
	}
	program := make([]op, length)
	for i := range program {
		program[i] = op{r.IntN(mutators), urn[r.IntN(len(urn))], r.IntN(1 << 14), r.IntN(1 << 14), r.IntN(1 << 14)}
	}
	return program
}

func (x *machine) choose(i int) *shape { return x.choices[i%len(x.choices)] }

// sizes is mostly small, with some that span lines, some that the plan delegate
// queues, and some that are large by their slots or by their payload.
func sizes(i int) (edges, filler int) {
	switch kind, n := i%32, i/32; kind {
	case 0:
		return 2048 + n, 0
	case 1:
		return 2, 15_000 + 120*n
	case 2:
		return 60 + n, n
	case 3, 4:
		return n % 4, 8 * n
	default:
		return 1 + kind%4, n % 20
	}
}

func (x *machine) newObject(o op) {
	edges, filler := sizes(o.c)
	x.register(o.a).load(x.allocate(x.choose(o.b), edges, filler, x.m.AllocSized))
}

// newWeb builds a graph wide enough for several workers, and tangled enough for
// them to race for its objects.
func (x *machine) newWeb(o op) {
	const size, degree = 2100, 4
	r, hub := rand.New(rand.NewPCG(uint64(o.c), 0)), x.register(o.a)
	hub.load(x.allocate(x.choose(o.b), size, 0, x.m.AllocSized))
	for i := range size {
		n, ref := x.allocate(x.choose(r.Int()), degree, 0, x.m.AllocSized)
		x.link(hub.node, hub.get(), i, n, ref)
		for e := range degree {
			j := r.IntN(i + 1)
			x.link(n, ref, e, hub.node.edges[j], hub.node.shape.edge(hub.get(), j))
		}
	}
}

func (x *machine) newImmortal(o op) {
	if s := x.choose(o.b); s.host == nil {
		edges, filler := sizes(o.c)
		n, ref := x.allocate(s, edges, filler, x.m.AllocImmortal)
		x.immortal = append(x.immortal, fixed{n, ref})
		x.register(o.a).load(n, ref)
	}
}

func (x *machine) makeGarbage(o op) {
	for i := range o.a % 64 {
		x.allocate(x.choose(o.b), 1, i*o.c%2000, x.m.AllocSized)
	}
}

func (x *machine) link(n *node, o gccore.Ref, i int, child *node, ref gccore.Ref) {
	n.edges[i] = child
	n.shape.setEdge(x.m, o, i, ref)
}

// holder returns a register if its object has edges.
func (x *machine) holder(i int) (*register, bool) {
	r := x.register(i)
	return r, r.node != nil && len(r.node.edges) > 0
}

func (x *machine) store(o op) {
	if r, ok := x.holder(o.a); ok {
		child := x.register(o.b)
		x.link(r.node, r.get(), o.c%len(r.node.edges), child.node, child.get())
	}
}

// attach makes an object that only an edge keeps alive, which tests the barrier.
func (x *machine) attach(o op) {
	if r, ok := x.holder(o.a); ok {
		n, ref := x.allocate(x.choose(o.b), 2, 0, x.m.AllocSized)
		x.link(r.node, r.get(), o.c%len(r.node.edges), n, ref)
	}
}

func (x *machine) load(o op) {
	if r, ok := x.holder(o.a); ok {
		if i := o.c % len(r.node.edges); r.node.edges[i] != nil {
			x.register(o.b).load(r.node.edges[i], r.node.shape.edge(r.get(), i))
		}
	}
}

func (x *machine) copySlots(o op) {
	dst, dstOK := x.holder(o.a)
	src, srcOK := x.holder(o.b)
	if !dstOK || !srcOK || dst.node.shape.host != nil || src.node.shape != dst.node.shape {
		return
	}
	to, from := o.c%len(dst.node.edges), o.a%len(src.node.edges)
	n := copy(dst.node.edges[to:], src.node.edges[from:])
	x.m.CopySlots(dst.get(), to, src.get(), from, n)
}

func (x *machine) hash(o op) {
	if r := x.register(o.a); r.node != nil && !r.node.hashed {
		r.node.hash, r.node.hashed = gccore.Hash(r.get()), true
	}
}

func (x *machine) pin(o op) {
	if r := x.register(o.a); r.node != nil {
		check(x.m.Pin(r.get()))
		x.pinned = append(x.pinned, fixed{r.node, r.get()})
	}
}

func (x *machine) unpin(o op) {
	if len(x.pinned) > 0 {
		i := o.a % len(x.pinned)
		x.m.Unpin(x.pinned[i].ref)
		x.pinned = slices.Delete(x.pinned, i, i+1)
	}
}
