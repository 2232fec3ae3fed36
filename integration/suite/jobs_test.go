package suite

import (
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
)

// jobs is the load. Each checks its own results, and needs no other to be running.
var jobs = []func(*mutator){(*mutator).rewriteOldTree, (*mutator).runKernels, (*mutator).dropWeakKeys, (*mutator).overfillCache}

// collect forces a collection, and notes whether it moved a new object.
func (m *mutator) collect(how func() error) {
	defer m.Scope().Close()
	root := m.Root(m.newNode(0))
	before := root.Get()
	must.Do(how())
	if root.Get() != before { //rootcheck:ignore only the address is compared
		m.moves.Add(1)
	}
}

// rewriteOldTree hangs young branches on an old tree, where only the write barrier keeps them alive.
func (m *mutator) rewriteOldTree() {
	const depth = 8
	tree := m.Root(m.newTree(depth, 1))
	for range 4 {
		m.collect(m.CollectNursery)
		checkTree(tree.Get(), depth, 1)
		for range 8 {
			label := 4 + m.random.IntN(4)
			branch := m.newTree(depth-2, label)
			m.Store(tree.Get().Get(label/2%2), label%2, branch)
		}
	}
}

// runKernels runs kernels on a pinned object for as long as another mutator collects.
func (m *mutator) runKernels() {
	// The sizes cover small objects, which only the pin keeps in place, and large ones.
	o := must.Get(m.AllocSized(m.buffer, 0, 4<<m.random.IntN(14)+4*m.random.IntN(64)))
	for i, values := 0, object.Payload[uint32](o); i < len(values); i++ {
		values[i] = m.random.Uint32()
	}
	var collected atomic.Bool
	started, seed := make(chan struct{}), m.random.Uint64()
	outcome := make(chan error, 1)
	go func() {
		defer collected.Store(true)
		<-started
		outcome <- catch(func() {
			m.withMutator(seed, func(other *mutator) { other.collect(other.CollectNursery); other.collect(other.Collect) })
		})
	}()
	start := sync.OnceFunc(func() { close(started) })
	defer start()
	stirPinned(m.Mutator, m.tasks, o, func() bool { start(); runtime.Gosched(); return !collected.Load() })
	must.Do(<-outcome)
}

// dropWeakKeys gives objects a weak reference, a finalizer and an entry in a weak table,
// and drops some. Exactly those must be cleared, finalized and removed.
func (m *mutator) dropWeakKeys() {
	const n, depth = 200, 2
	p := m.refs
	queue, table := m.Root(must.Get(p.NewQueue(m.Mutator, refproc.InOrder))), m.Root(must.Get(p.NewWeakKeyTable(m.Mutator)))
	var strong, weak [n]gccore.Local
	for i := range n {
		strong[i] = m.Root(m.newTree(depth, i))
		key := func() gccore.Word { return gccore.Word(strong[i].Get()) }
		weak[i] = m.Root(must.Get(p.NewReference(m.Mutator, refproc.Weak, key())))
		must.Get(p.AddFinalizer(m.Mutator, key(), queue.Get(), 0))
		value := m.newNode(i)
		value.Init(0, strong[i].Get()) // which must not keep the key alive
		must.Do(p.Put(m.Mutator, table.Get(), key(), gccore.Word(value)))
	}
	dead := map[int]bool{}
	for i := range n {
		if m.collects() && m.random.IntN(2) == 0 {
			strong[i].Set(gccore.Nil)
			dead[i] = true
		}
	}

	m.collect(m.Collect)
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

	m.collect(m.Collect)
	expect(p.Len(table.Get()) == living, "a weak table kept dead keys, or lost live ones")
	for key := range p.Entries(table) {
		value, ok := p.Lookup(table.Get(), key)
		expect(ok && value.Ref().Get(0) == key.Ref(), "a key lost its value")
	}
}

// overfillCache holds more than the limit through soft references. No mutator may run out
// of memory for it, and what stays must be intact.
func (m *mutator) overfillCache() {
	const n, size = 40, heapLimit / 32
	var entries [n]gccore.Local
	for i := range n {
		o := must.Get(m.AllocSized(m.buffer, 0, size))
		o.Bytes()[0], o.Bytes()[size-1] = byte(i), byte(i)
		entries[i] = m.Root(must.Get(m.refs.NewReference(m.Mutator, refproc.Soft, gccore.Word(o))))
	}
	kept := 0
	for i, entry := range entries {
		if w, ok := m.refs.Get(entry.Get()); ok {
			kept++
			expect(w.Ref().Bytes()[0] == byte(i) && w.Ref().Bytes()[size-1] == byte(i), "a soft referent changed")
		}
	}
	cleared := kept < n
	expect(cleared == m.collects(), "soft references must be cleared if, and only if, the heap has a limit")
}
