package gccore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/taskapi"
)

var collectingPlans = []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace}

// A fixture is a heap with one mutator, and a layout of two slots and a number.
type fixture struct {
	*gccore.Mutator
	t    testing.TB
	heap *gccore.Heap
	node *gccore.Layout
}

func newFixture(t testing.TB, o gccore.Options) *fixture {
	heap, err := gccore.New(o)
	require.NoError(t, err)
	t.Cleanup(heap.Close)
	f := &fixture{t: t, heap: heap}
	f.node = f.define(gccore.LayoutSpec{Name: "node", Slots: 2, Bytes: 8})
	f = f.sibling("main")
	t.Cleanup(f.Close)
	return f
}

func eachPlan(t *testing.T, o gccore.Options, test func(*testing.T, *fixture)) {
	for _, o.Plan = range collectingPlans {
		t.Run(o.Plan.String(), func(t *testing.T) { test(t, newFixture(t, o)) })
	}
}

// sibling returns a fixture with another mutator of the same heap.
func (f *fixture) sibling(name string) *fixture {
	return &fixture{must(f.heap.NewMutator(name)), f.t, f.heap, f.node}
}

// withOther runs call on a mutator of its own.
func (f *fixture) withOther(call func(*gccore.Mutator)) {
	m := must(f.heap.NewMutator("other"))
	defer m.Close()
	call(m)
}

func (f *fixture) define(spec gccore.LayoutSpec) *gccore.Layout { return must(f.heap.Define(spec)) }

func (f *fixture) newNode(n int) gccore.Ref {
	o := must(f.Alloc(f.node))
	*number(o) = n
	return o
}

// push adds a node to the front of a list, which is linked by slot 0.
func (f *fixture) push(list gccore.Local, n int) error {
	o, err := f.Alloc(f.node)
	if err == nil {
		*number(o) = n
		o.Init(0, list.Get())
		list.Set(o)
	}
	return err
}

func (f *fixture) newList(length int) gccore.Local {
	list := f.Root(gccore.Nil)
	for i := range length {
		check(f.push(list, i))
	}
	return list
}

// fill grows a list until the heap is full, and returns it with its length.
func (f *fixture) fill() (list gccore.Local, length int) {
	for list = f.Root(gccore.Nil); ; length++ {
		if err := f.push(list, length); err != nil {
			require.ErrorIs(f.t, err, gccore.ErrOutOfMemory)
			return list, length
		}
	}
}

func (f *fixture) newTree(l *gccore.Layout, depth int) gccore.Ref {
	scope := f.Scope()
	t := f.Root(must(f.Alloc(l)))
	for side := 0; side < 2 && depth > 0; side++ {
		child := f.newTree(l, depth-1)
		f.Store(t.Get(), side, child)
	}
	o := t.Get()
	scope.Close()
	return o
}

func (f *fixture) churn(bytes int) {
	for range bytes / 32 {
		must(f.Alloc(f.node))
	}
}

func number(o gccore.Ref) *int { return &object.Payload[int](o)[0] }

func listLength(o gccore.Ref) (n int) {
	for ; o != gccore.Nil; o = o.Get(0) {
		n++
	}
	return n
}

func treeSize(o gccore.Ref) int {
	if o == gccore.Nil {
		return 0
	}
	return 1 + treeSize(o.Get(0)) + treeSize(o.Get(1))
}

func scanSlots(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
	for i := range o.Len() {
		o.Init(i, visit(o.Get(i)))
	}
}

// size returns full, or less in a short run.
func size(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = taskapi.NewPanicError(r)
		}
	}()
	f()
	return nil
}
