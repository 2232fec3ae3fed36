package refproc_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

// The tests' runtime boxes references in NaNs, with a tag in the low bits too, so
// that zero is an immediate and a lost tag shows.
var boxes = gccore.Encoding{Mask: 0xfffc << 48, Tag: 0xfffc << 48}

const spareTags = 1<<48 | 5

// A vm is a runtime with one kind of object: a cell of two slots and a number.
type vm struct {
	*refproc.Processor
	t     testing.TB
	heap  *gccore.Heap
	m     *gccore.Mutator
	cells *gccore.Layout

	strings *container.Strings // if its options have any
}

func newVM(t testing.TB, o gccore.Options) *vm {
	return newVMWith(t, o, refproc.Options{Encoding: boxes})
}

// newVMWithStrings has tables that compare strings by their text.
func newVMWithStrings(t testing.TB, o gccore.Options) *vm {
	return newVMWith(t, o, refproc.Options{Encoding: boxes, Strings: new(container.Strings)})
}

// newVMWith replaces the options' Strings, if there are any, with the new heap's.
func newVMWith(t testing.TB, o gccore.Options, refs refproc.Options) *vm {
	v := &vm{t: t, heap: must(gccore.New(o))}
	t.Cleanup(v.heap.Close)
	v.cells = must(v.heap.Define(gccore.LayoutSpec{Name: "cell", Slots: 2, Bytes: 8, Encoding: boxes}))
	if refs.Strings != nil {
		v.strings = must(container.NewStrings(v.heap))
		refs.Strings = v.strings
	}
	v.Processor = must(refproc.New(v.heap, refs))
	v.m = must(v.heap.NewMutator("main"))
	t.Cleanup(func() { v.m.Close() })
	return v
}

// onThread returns the same runtime with a mutator of its own.
func (v vm) onThread() *vm {
	v.m = must(v.heap.NewMutator("thread"))
	return &v
}

func fourWorkers() taskapi.TaskSystem { return taskapi.NewGoroutines(4) }

var collectingPlans = []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace}

// onEveryPlan runs a test with each collecting plan and delegate, moving and
// checking all that it can. Collections come only where the test asks for them.
func onEveryPlan(t *testing.T, test func(*testing.T, *vm)) {
	for _, plan := range collectingPlans {
		for delegate := range gccore.SpaceTableDelegate + 1 {
			t.Run(fmt.Sprint(plan, ",", delegate), func(t *testing.T) {
				debug := gccore.Debug{Move: true, Poison: true, Verify: true}
				v := newVMWithStrings(t, gccore.Options{Plan: plan, Delegate: delegate, Tasks: fourWorkers(), Debug: debug})
				v.makeRoom()
				test(t, v)
			})
		}
	}
}

// makeRoom lets the heap allocate a few megabytes between collections.
func (v *vm) makeRoom() {
	check(v.m.Charge(8 << 20))
	v.collect()
}

// scaled picks the size of a test.
func scaled(usual, short int) int {
	if testing.Short() {
		return short
	}
	return usual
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

func box(o gccore.Ref) gccore.Word { return boxes.Box(o) | spareTags }

func (v *vm) collect() { require.NoError(v.t, v.m.Collect()) }
func (v *vm) nursery() { require.NoError(v.t, v.m.CollectNursery()) }

// A handle is a root with the conversions that tests need.
type handle struct{ gccore.Local }

func (h handle) word() gccore.Word { return box(h.Get()) }
func (h handle) drop()             { h.Set(gccore.Nil) }

func (v *vm) keep(o gccore.Ref, err error) handle { return handle{v.m.Root(must(o, err))} }

func (v *vm) newCell(number int) gccore.Ref {
	o := must(v.m.Alloc(v.cells))
	object.Payload[int](o)[0] = number
	return o
}

func (v *vm) cell(number int) handle { return v.keep(v.newCell(number), nil) }

// garbage returns a cell that nothing roots.
func (v *vm) garbage(number int) gccore.Word { return box(v.newCell(number)) }

// array returns n slots.
func (v *vm) array(n int) handle { return v.keep(v.m.AllocSized(v.cells, n, 8)) }

func (v *vm) store(holder handle, i int, child gccore.Ref) {
	v.m.StoreWord(holder.Get(), i, box(child))
}

func (v *vm) reference(s refproc.Strength, referent gccore.Word) handle {
	return v.keep(v.NewReference(v.m, s, referent))
}

func (v *vm) queue(order refproc.Order) handle { return v.keep(v.NewQueue(v.m, order)) }

func (v *vm) finalize(object gccore.Word, queue handle) refproc.Finalizer {
	return must(v.AddFinalizer(v.m, object, queue.Get(), 0))
}

// number returns the number of the cell in w, which must have kept its tags.
func (v *vm) number(w gccore.Word) int {
	if w != box(w.Ref()) || w.Ref().Layout() != v.cells.ID() {
		v.t.Fatalf("%#x is no cell", w)
	}
	return object.Payload[int](w.Ref())[0]
}

const cleared = -1

// read returns the number of r's referent, or cleared.
func (v *vm) read(r gccore.Ref) int {
	if w, ok := v.Get(r); ok {
		return v.number(w)
	}
	return cleared
}

// take returns the next notice, which must be there.
func (v *vm) take(queue handle) refproc.Notice {
	n, ok := v.Poll(queue.Get())
	require.True(v.t, ok, "the queue is empty")
	return n
}

// finalized takes all from a queue of finalizers, and returns their objects' numbers.
func (v *vm) finalized(queue handle) (numbers []int) {
	for n := range v.Drain(queue) {
		numbers = append(numbers, v.number(n.Object))
	}
	return numbers
}

// values takes all from a queue, and returns the values that came with them.
func (v *vm) values(queue handle) (values []gccore.Word) {
	for n := range v.Drain(queue) {
		values = append(values, n.Value)
	}
	return values
}

// seen returns how many entries the last collection looked at.
func (v *vm) seen() (n int) {
	for _, t := range v.heap.Stats().Last.References {
		n += t.Seen
	}
	return n
}
