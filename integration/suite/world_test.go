package suite

import (
	"math/rand/v2"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

const (
	heapLimit = 8 << 20
	// A tree this deep makes a full collection long enough to call for help.
	ballastDepth = 13
)

// A setting is what a trial fixes about a heap, and the chance that picks the rest.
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

// A world is a heap with reference processing, whose collector and kernels share
// one task system.
type world struct {
	setting
	heap     *gccore.Heap
	refs     *refproc.Processor
	nodes    []*gccore.Layout // one for each style of enqueuing in use
	buffer   *gccore.Layout
	ballast  *gccore.Global
	helpers  *counted // the collector's view of tasks
	mustMove bool
	moves    atomic.Int64 // collections that were seen to move an object
}

func newWorld(s setting, o gccore.Options) *world {
	w := emptyWorld(s, o)
	w.visit(0, func(g *guest) { w.ballast = must(g.NewGlobal(g.newTree(ballastDepth, 1))) })
	return w
}

func emptyWorld(s setting, o gccore.Options) *world {
	w := &world{setting: s, helpers: &counted{TaskSystem: s.tasks}}
	if o.Tasks = w.helpers; w.collects() {
		o.Limit = heapLimit
	}
	w.mustMove = s.plan == gccore.SemiSpace || o.Debug.Move && s.plan != gccore.MarkSweep && w.collects()
	w.heap = must(gccore.New(o))
	w.refs = must(refproc.New(w.heap, refproc.Options{}))
	w.buffer = must(w.heap.Define(gccore.LayoutSpec{Name: "buffer"}))
	if s.enqueuing&gctest.Slots != 0 {
		w.nodes = append(w.nodes, must(w.heap.Define(gccore.LayoutSpec{Name: "node", Slots: 2, Bytes: 8})))
	}
	if s.enqueuing&gctest.Objects != 0 {
		w.nodes = append(w.nodes, must(w.heap.Define(gccore.LayoutSpec{Name: "scanned node", Slots: 2, Bytes: 8, Scan: scanNode})))
	}
	return w
}

func scanNode(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
	o.Init(0, visit(o.Get(0)))
	o.Init(1, visit(o.Get(1)))
}

func (w *world) collects() bool { return w.plan != gccore.NoGC }

// audit checks what all jobs together should have left.
func (w *world) audit() {
	w.visit(0, func(*guest) { checkTree(w.ballast.Get(), ballastDepth, 1) })
	stats := w.heap.Stats()
	expect(!w.collects() || stats.Committed <= heapLimit, "the heap passed its limit")
	expect(!w.mustMove || w.moves.Load() > 0, "no collection moved anything")
}

// A guest is a mutator of a world.
type guest struct {
	*gccore.Mutator
	*world
	random *rand.Rand
}

// visit runs jobs on a new mutator.
func (w *world) visit(seed uint64, jobs ...func(*guest)) {
	g := &guest{must(w.heap.NewMutator("guest")), w, rand.New(rand.NewPCG(seed, 0))}
	defer g.Close()
	for _, job := range jobs {
		scope := g.Scope()
		job(g)
		scope.Close()
	}
}

func (g *guest) newNode(label int) gccore.Ref {
	o := must(g.Alloc(g.nodes[label%len(g.nodes)]))
	*o.PayloadWord(0) = gccore.Word(label)
	return o
}

func labelOf(node gccore.Ref) int { return int(*node.PayloadWord(0)) }

// newTree labels the children of node n with 2n and 2n+1.
func (g *guest) newTree(depth, label int) gccore.Ref {
	defer g.Scope().Close()
	tree := g.Root(g.newNode(label))
	for side := 0; side < 2 && depth > 0; side++ {
		child := g.newTree(depth-1, 2*label+side)
		g.Store(tree.Get(), side, child)
	}
	return tree.Get()
}

func checkTree(tree gccore.Ref, depth, label int) {
	expect(tree != gccore.Nil && labelOf(tree) == label, "a tree lost a node")
	for side := 0; side < 2 && depth > 0; side++ {
		checkTree(tree.Get(side), depth-1, 2*label+side)
	}
}
