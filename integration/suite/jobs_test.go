package suite

import (
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc"
)

// jobs is the load. Each checks its own results, and needs no other to be running.
var jobs = []func(*guest){(*guest).graft, (*guest).compute, (*guest).forget, (*guest).cache}

// collect forces a collection, and notes whether it moved a new object.
func (g *guest) collect(how func() error) {
	defer g.Scope().Close()
	root := g.Root(g.newNode(0))
	before := root.Get()
	check(how())
	if root.Get() != before { //rootcheck:ignore only the address is compared
		g.moves.Add(1)
	}
}

// graft replaces branches of an old tree, which only the write barrier keeps alive.
func (g *guest) graft() {
	const depth = 8
	tree := g.Root(g.newTree(depth, 1))
	for range 4 {
		g.collect(g.CollectNursery)
		checkTree(tree.Get(), depth, 1)
		for range 8 {
			label := 4 + g.random.IntN(4)
			branch := g.newTree(depth-2, label)
			g.Store(tree.Get().Get(label/2%2), label%2, branch)
		}
	}
}

// compute runs kernels on a pinned object for as long as another mutator collects.
func (g *guest) compute() {
	// Small objects could move, and large ones have blocks of their own.
	o := must(g.AllocSized(g.buffer, 0, 4<<g.random.IntN(14)+4*g.random.IntN(64)))
	for i, values := 0, object.Payload[uint32](o); i < len(values); i++ {
		values[i] = g.random.Uint32()
	}
	var collected atomic.Bool
	started, seed := make(chan struct{}), g.random.Uint64()
	outcome := make(chan error, 1)
	go func() {
		defer collected.Store(true)
		<-started
		outcome <- catch(func() {
			g.visit(seed, func(other *guest) { other.collect(other.CollectNursery); other.collect(other.Collect) })
		})
	}()
	start := sync.OnceFunc(func() { close(started) })
	defer start()
	stirPinned(g.Mutator, g.tasks, o, func() bool { start(); runtime.Gosched(); return !collected.Load() })
	check(<-outcome)
}

// forget gives objects a weak reference, a finalizer and an entry in a weak table,
// and drops some. Just those must be cleared, finalized and removed.
func (g *guest) forget() {
	const n, depth = 200, 2
	p, m := g.refs, g.Mutator
	queue, table := g.Root(must(p.NewQueue(m, refproc.InOrder))), g.Root(must(p.NewWeakKeyTable(m)))
	var strong, weak [n]gccore.Local
	for i := range n {
		strong[i] = g.Root(g.newTree(depth, i))
		key := func() gccore.Word { return gccore.Word(strong[i].Get()) }
		weak[i] = g.Root(must(p.NewReference(m, refproc.Weak, key())))
		must(p.AddFinalizer(m, key(), queue.Get(), 0))
		value := g.newNode(i)
		value.Init(0, strong[i].Get()) // which must not keep the key alive
		check(p.Put(m, table.Get(), key(), gccore.Word(value)))
	}
	dead := map[int]bool{}
	for i := range n {
		if g.collects() && g.random.IntN(2) == 0 {
			strong[i].Set(gccore.Nil)
			dead[i] = true
		}
	}

	g.collect(g.Collect)
	for i := range n {
		referent, ok := p.Get(weak[i].Get())
		expect(ok != dead[i] && referent.Ref() == strong[i].Get(), "a weak reference disagrees with the strong one")
	}
	expect(p.Len(table.Get()) == n, "an entry went before its key was finalized")
	living := n - len(dead)
	for notice := range p.Drain(queue) {
		i := labelOf(notice.Object.Ref())
		checkTree(notice.Object.Ref(), depth, i)
		expect(dead[i], "an object was finalized alive, or twice")
		delete(dead, i)
	}
	expect(len(dead) == 0, "a dead object was not finalized")

	g.collect(g.Collect)
	expect(p.Len(table.Get()) == living, "a weak table kept dead keys, or lost live ones")
	for key := range p.Entries(table) {
		value, ok := p.Lookup(table.Get(), key)
		expect(ok && value.Ref().Get(0) == key.Ref(), "a key lost its value")
	}
}

// cache holds more than the limit through soft references. No mutator may run out
// of memory for it, and what stays must be intact.
func (g *guest) cache() {
	const n, size = 40, heapLimit / 32
	var entries [n]gccore.Local
	for i := range n {
		o := must(g.AllocSized(g.buffer, 0, size))
		o.Bytes()[0], o.Bytes()[size-1] = byte(i), byte(i)
		entries[i] = g.Root(must(g.refs.NewReference(g.Mutator, refproc.Soft, gccore.Word(o))))
	}
	kept := 0
	for i, entry := range entries {
		if w, ok := g.refs.Get(entry.Get()); ok {
			kept++
			expect(w.Ref().Bytes()[0] == byte(i) && w.Ref().Bytes()[size-1] == byte(i), "a soft referent changed")
		}
	}
	expect(kept < n == g.collects(), "soft references were not cleared just when the heap was full")
}
