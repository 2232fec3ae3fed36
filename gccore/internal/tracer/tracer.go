// Package tracer computes the transitive closure of a collection.
//
// Each worker has a stack of edges to follow and a queue of objects to scan. Both
// have a fixed size, and overflow into a backlog that all workers share. In a trace
// that can move objects an edge is the address of a slot, and otherwise just the
// object that the slot refers to.
//
// The leader starts alone, with no atomic operations, and calls the crew only once
// the trace has proved long and wide enough to repay the call.
package tracer

import (
	"context"
	rtrace "runtime/trace"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/work"
	"example.com/weft.git/gccore/internal/worklist"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/taskapi"
)

// soloSteps is how many steps the leader takes before it thinks of help: about
// as long as waking a thread takes.
const soloSteps = 32

// A Spec is a plan's description of one trace.
type Spec struct {
	Young bool // only young objects can move or die
	Age   bool // and they stay young
	Watch bool // the write barrier is to remember stores to the survivors

	// Target gets the copies of the objects that their spaces want moved. If it is
	// nil, nothing moves; in a nursery collection, that is for when none is young.
	Target *space.Immix
	// Alone keeps the trace on one thread, as each worker leaves a block half full.
	Alone bool

	// Marker gets the old objects that a nursery collection meets during marking.
	// As marking starts, AllRoots has it meet those of every root.
	Marker   *Marker
	AllRoots bool

	// Pretenured is the bytes of the new objects, if they were all born old.
	Pretenured int
}

// Env is what a trace needs to know of its heap.
type Env struct {
	Spaces     []space.Space // by number
	Layouts    layout.Table
	LastResort bool
	Used       int // for [trace.Collection.Usage]
	Limit      int
	Task       context.Context // for the execution tracer; nil when that is off
}

// Region runs f, as a region of the execution trace if one is being taken.
func (s *Env) Region(name string, f func()) {
	if s.Task != nil {
		defer rtrace.StartRegion(s.Task, name).End()
	}
	f()
}

// A Result sums up a trace. Sizes are in bytes.
type Result struct {
	Survived   int // objects visited
	Resurvived int // those of them that had aged before
	Discounted int // objects and charges that the hook keeps only for now
	Overhead   int // work that may recur however little is allocated: roots, and wide callbacks
	Rescanned  int // work on the remembered set and the hook's entries
	Workers    int
	Tallies    []trace.Tally
}

// Faults are the runtime's mistakes that a trace went on from.
type Faults struct {
	Panic   atomic.Pointer[taskapi.PanicError] // of a Scan callback
	Foreign atomic.Uintptr                     // a reference into another heap, left as it was
}

// Survive notes the panic of a callback, when deferred. The trace goes on, so that
// other mutators do not wake up to objects that have half moved.
func (f *Faults) Survive() {
	if r := recover(); r != nil {
		f.Panic.CompareAndSwap(nil, taskapi.NewPanicError(r))
	}
}

// A Tracer traces the collections of one heap. Between Begin and End it is the
// [trace.Collection].
type Tracer struct {
	Spec
	Env
	// Engine is exported so that tests can plant faults in it.
	Engine Engine

	audits  bool // the engine is the space-table delegate, which is spared no edge
	pool    *block.Pool
	owner   block.Owner
	crew    *work.Crew
	faults  *Faults
	workers []*worker // the leader is workers[0] outside a stage
	help    work.Packet
	backlog backlog
	result  Result

	// Workers read these, which change only between stages.
	reached          uint8      // if edges are slots, a bit for each age that needs no visit
	stamp            raw.Header // the age and flags that a survivor gets
	youngAge, oldAge raw.Header // the last that were given; see raw.AgedA
	shared           bool       // several workers are tracing
	marking          bool       // this is a Marker's tracer
	background       bool       // and mutators are running
	visited          func(old object.Ref)

	quantum int          // edges or objects in a step
	budget  atomic.Int64 // the bytes that workers may still trace
}

// An Engine is a delegate that can also follow edges.
type Engine interface {
	trace.TracingDelegate

	begin()
	// traceEdges follows about a quantum of edges from the top of w's stack.
	traceEdges(w *worker)
}

// New returns a tracer with the plan delegate, or the space-table one.
func New(pool *block.Pool, crew *work.Crew, faults *Faults, spaceTable bool) *Tracer {
	t := &Tracer{audits: spaceTable, pool: pool, owner: pool.Owner(), crew: crew, faults: faults, quantum: stepSize, youngAge: raw.AgedA, oldAge: raw.AgedA}
	t.backlog.init(pool)
	t.help = func(id int) { t.Region("gc worker", t.workers[id].help) }
	if t.Engine = (&planDelegate{t: t}); spaceTable {
		t.Engine = &tableDelegate{t: t}
	}
	return t
}

// Begin starts a trace.
func (t *Tracer) Begin(spec Spec, s Env) {
	t.Spec, t.Env = spec, s
	const allOld = 0xf << raw.Old
	switch t.stamp, t.reached = raw.Old, allOld; {
	case spec.Age:
		t.youngAge ^= raw.AgedA | raw.AgedB
		t.stamp, t.reached = t.youngAge, allOld|1<<t.youngAge
	case !spec.Young && spec.Target != nil:
		t.oldAge ^= raw.AgedA | raw.AgedB
		t.stamp |= t.oldAge
		t.reached = 1 << t.stamp
	}
	if spec.Watch && !spec.Age {
		t.stamp |= raw.Watched
	}
	t.result.Survived = spec.Pretenured
	t.Engine.begin()
	t.hire(1)
	t.workers[0].start()
}

// End returns what the trace found. After a full one, it lets go of its memory.
func (t *Tracer) End() Result {
	r := t.result
	for _, w := range t.workers {
		w.finish(&r)
	}
	t.backlog.finish(t.Young)
	t.result, t.visited = Result{}, nil
	return r
}

func (t *Tracer) hire(n int) {
	for len(t.workers) < n {
		t.workers = append(t.workers, newWorker(t, trace.Worker(len(t.workers))))
	}
}

// bySlot reports whether edges are slots.
func (t *Tracer) bySlot() bool { return t.Young || t.Target != nil }

// toFresh reports whether copies go to empty blocks. Holes are for those that will stay.
func (t *Tracer) toFresh() bool { return t.Age || !t.Young }

// visitedBefore reports whether a trace by slots is done with an object that has not moved.
func (t *Tracer) visitedBefore(h raw.Header) bool { return t.reached>>(h&raw.AgeBits)&1 != 0 }

// tooNew reports whether a [Marker] leaves an object to the next nursery collection: a young
// one, or one whose layout was defined since the last.
func (t *Tracer) tooNew(h raw.Header) bool {
	return t.marking && (h&raw.Old == 0 || int(h.Layout()) >= len(t.Layouts))
}

// stamped returns h as it is on a survivor.
func (t *Tracer) stamped(h raw.Header) raw.Header { return h&^(raw.AgeBits|raw.Pinned) | t.stamp }

// Pin keeps o where it is in this trace. It must come before any tracing.
func (t *Tracer) Pin(o raw.Addr) {
	if h := o.Header(); (!t.Young || h&raw.Old == 0) && block.OwnerOf(o) == t.owner {
		o.SetHeader(h | raw.Pinned)
	}
}

// Enter is called before each set of roots.
func (t *Tracer) Enter(_, _ string) { t.spend(callCost) }

// RootSlots traces words that the collection may update. They must stay where they
// are until it ends.
func (t *Tracer) RootSlots(words []object.Word, e object.Encoding) {
	t.spend(len(words))
	if len(words) > 0 {
		t.workers[0].pushRow(row{first: raw.AddrOf(&words[0]), n: len(words), encoding: e})
	}
}

// Root traces one object and returns where it now is.
func (t *Tracer) Root(o object.Ref) object.Ref {
	t.spend(2)
	return t.workers[0].objects.trace(o)
}

// spend adds so many words to the trace's overhead.
func (t *Tracer) spend(words int) { t.result.Overhead += words * raw.WordSize }

// Remembered takes over the remembered set. A nursery collection traces from it, and
// puts it back if its survivors stay young. Where all are old, only a marker needs it.
func (t *Tracer) Remembered(set *worklist.List) {
	if t.Young && (t.Judges() || t.Marker != nil) {
		t.backlog.remembered = set
		return
	}
	set.Each(func(o raw.Addr) { forget(o, func(int, int) {}) })
	set.Clear(t.Young)
}

// forget has the barrier watch a remembered object again, and yields its cards.
func forget(o raw.Addr, cards func(first, n int)) {
	h := o.Header()
	if o.SetHeader(h&^raw.Listed | raw.Watched); h&raw.Wide != 0 {
		o.Cards().Each(true, cards)
	}
}

// Drain implements [trace.Collection].
func (t *Tracer) Drain() {
	t.trace(block.Unlimited, false)
	for t.reportVisits() {
		t.trace(block.Unlimited, false)
	}
}

// trace goes on for about budget bytes, and reports whether it ran out of work. If helpers
// are near, it calls them sooner.
func (t *Tracer) trace(budget int, helpersNear bool) (done bool) {
	w, solo := t.workers[0], soloSteps
	if helpersNear {
		solo /= 8
	}
	t.budget.Store(int64(budget))
	t.quantum = min(1+budget/(4*raw.WordSize), stepSize)
	for steps, until := 0, w.traced+budget; w.traced < until; steps++ {
		if steps >= solo && (w.canShare() || t.backlog.pending()) && t.canRecruit() {
			t.budget.Store(int64(until - w.traced))
			t.runStage()
			return !t.backlog.pending()
		}
		if !w.step() {
			return true
		}
	}
	return false
}

func (t *Tracer) canRecruit() bool { return !t.Alone && t.crew.Size() > 1 }

// runStage runs the crew's packets and the trace on the whole crew. It leaves any
// work beyond the budget in the backlog.
func (t *Tracer) runStage() {
	t.hire(t.crew.Size())
	t.workers[0].share(1)
	for range t.crew.Size() {
		t.crew.Add(t.help)
	}
	t.shared = true
	t.crew.Run()
	t.shared = false
}
