package suite

import (
	"math/rand/v2"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

const (
	heapLimit = 8 << 20
	// A live tree this deep makes a full collection long enough to start more workers.
	ballastDepth = 13
)

// A setting is what a trial fixes about a heap, and the random source that picks the rest.
type setting struct {
	tasks     taskapi.TaskSystem
	plan      gccore.Plan
	enqueuing gctest.Enqueuing
	random    *rand.Rand
}

func (s setting) options() gccore.Options {
	return gccore.Options{
		Plan: s.plan, Tasks: s.tasks, Delegate: gccore.Delegate(s.random.IntN(2)),
		Debug: gccore.Debug{Move: s.random.IntN(2) == 0, Poison: s.random.IntN(2) == 0},
	}
}

// A fixture is a heap with reference processing, whose collector and kernels share
// one task system.
type fixture struct {
	setting
	heap     *gccore.Heap
	refs     *refproc.Processor
	nodes    []*gccore.Layout // one for each style of enqueuing in use
	buffer   *gccore.Layout
	ballast  *gccore.Global
	gcTasks  *counted     // wraps tasks for the collector alone, to count its launches
	mustMove bool         // the plan or Debug.Move promises to move objects
	moves    atomic.Int64 // collections that were seen to move an object
}

// newFixture returns a fixture that holds the ballast tree.
func newFixture(s setting, o gccore.Options) *fixture {
	f := emptyFixture(s, o)
	f.withMutator(0, func(m *mutator) { f.ballast = must.Get(m.NewGlobal(m.newTree(ballastDepth, 1))) })
	return f
}

func emptyFixture(s setting, o gccore.Options) *fixture {
	f := &fixture{setting: s, gcTasks: &counted{TaskSystem: s.tasks}}
	o.Tasks = f.gcTasks
	if f.collects() {
		o.Limit = heapLimit
	}
	f.mustMove = s.plan == gccore.SemiSpace || o.Debug.Move && s.plan != gccore.MarkSweep && f.collects()
	f.heap = must.Get(gccore.New(o))
	f.refs = must.Get(refproc.New(f.heap, refproc.Options{}))
	f.buffer = must.Get(f.heap.Define(gccore.LayoutSpec{Name: "buffer"}))
	if s.enqueuing&gctest.Slots != 0 {
		f.nodes = append(f.nodes, must.Get(f.heap.Define(gccore.LayoutSpec{Name: "node", Slots: 2, Bytes: 8})))
	}
	if s.enqueuing&gctest.Objects != 0 {
		f.nodes = append(f.nodes, must.Get(f.heap.Define(gccore.LayoutSpec{Name: "scanned node", Slots: 2, Bytes: 8, Scan: scanEverySlot})))
	}
	return f
}

func scanEverySlot(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
	for i := range o.Len() {
		o.Init(i, visit(o.Get(i)))
	}
}

func (f *fixture) collects() bool { return f.plan != gccore.NoGC }

// verify checks what all jobs together should have left.
func (f *fixture) verify() {
	f.withMutator(0, func(*mutator) { checkTree(f.ballast.Get(), ballastDepth, 1) })
	stats := f.heap.Stats()
	expect(!f.collects() || stats.Committed <= heapLimit, "the heap passed its limit")
	expect(!f.mustMove || f.moves.Load() > 0, "no collection moved anything")
}

// A mutator runs jobs in a fixture, with random numbers of its own.
type mutator struct {
	*gccore.Mutator
	*fixture
	random *rand.Rand
}

// withMutator runs jobs on a new mutator.
func (f *fixture) withMutator(seed uint64, jobs ...func(*mutator)) {
	m := &mutator{must.Get(f.heap.NewMutator("job")), f, rand.New(rand.NewPCG(seed, 0))}
	defer m.Close()
	for _, job := range jobs {
		scope := m.Scope()
		job(m)
		scope.Close()
	}
}

func (m *mutator) newNode(label int) gccore.Ref {
	o := must.Get(m.Alloc(m.nodes[label%len(m.nodes)]))
	*o.PayloadWord(0) = gccore.Word(label)
	return o
}

func labelOf(node gccore.Ref) int { return int(*node.PayloadWord(0)) }

// newTree labels the children of node n with 2n and 2n+1.
func (m *mutator) newTree(depth, label int) gccore.Ref {
	defer m.Scope().Close()
	tree := m.Root(m.newNode(label))
	for side := 0; side < 2 && depth > 0; side++ {
		child := m.newTree(depth-1, 2*label+side)
		m.Store(tree.Get(), side, child)
	}
	return tree.Get()
}

func checkTree(tree gccore.Ref, depth, label int) {
	expect(tree != gccore.Nil && labelOf(tree) == label, "a tree lost a node")
	for side := 0; side < 2 && depth > 0; side++ {
		checkTree(tree.Get(side), depth-1, 2*label+side)
	}
}
