// Package tracer computes the transitive closure of a collection.
//
// Each worker has a stack of slots to trace and a queue of objects to scan. The
// leader starts alone, with no atomic operations, and calls the crew only once
// the trace has proved long and wide enough to repay the call.
package tracer

import (
	"context"
	rtrace "runtime/trace"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/work"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// soloSteps is how many steps the leader takes before it thinks of help: about
// as long as waking a thread takes.
const soloSteps = 32

// A Cycle is what a Tracer needs to know about one collection.
type Cycle struct {
	Trace      space.Trace
	Spaces     *[block.Kinds]space.Space
	Layouts    layout.Table
	LastResort bool
	Used       int
	Limit      int
	List       bool            // gather every survivor in the Result
	Task       context.Context // for the execution tracer; nil when that is off
}

// Region runs f, as a region of the execution trace if one is being taken.
func (c *Cycle) Region(name string, f func()) {
	if c.Task != nil {
		defer rtrace.StartRegion(c.Task, name).End()
	}
	f()
}

// A Result sums up the tracing of one collection.
type Result struct {
	Survived  int // bytes of objects visited
	Roots     int // slots and objects given as roots
	Workers   int
	Tallies   []trace.Tally
	Survivors []object.Ref
}

// A Tracer traces the collections of one heap. Between Begin and End it is the
// [trace.Collection].
type Tracer struct {
	Cycle
	// Engine is exported so that tests can plant faults in it.
	Engine Engine

	crew    *work.Crew
	workers []*worker // the leader is workers[0] outside a stage
	visited func(old object.Ref)
	noting  bool // some feature wants to hear of each first visit
	result  Result
}

// An Engine is a delegate that can also trace slots.
type Engine interface {
	trace.TracingDelegate

	// traceSlots traces about stepSize slots from the top of w's stack.
	traceSlots(w *worker)
}

// New returns a tracer with the plan delegate, or the space-table one.
func New(crew *work.Crew, spaceTable bool) *Tracer {
	t := &Tracer{crew: crew}
	t.Engine = planDelegate{t}
	if spaceTable {
		t.Engine = tableDelegate{t}
	}
	return t
}

// Begin starts a collection.
func (t *Tracer) Begin(c Cycle) {
	t.Cycle = c
	t.WatchVisits(nil)
	t.hire(1)
	t.workers[0].start()
}

// End returns what the collection found, and lets go of its memory.
func (t *Tracer) End() Result {
	r := t.result
	for _, w := range t.workers {
		w.finish(&r)
	}
	t.result, t.visited = Result{}, nil
	return r
}

func (t *Tracer) hire(n int) {
	for len(t.workers) < n {
		t.workers = append(t.workers, newWorker(t, trace.Worker(len(t.workers))))
	}
}

// RootSlots traces n adjacent slots that the collection may update.
func (t *Tracer) RootSlots(first raw.Addr, n int, e object.Encoding) {
	t.result.Roots += n
	t.workers[0].pushSlots(first, n, e)
}

// Root traces one object and returns where it now is.
func (t *Tracer) Root(o object.Ref) object.Ref {
	t.result.Roots++
	return t.workers[0].objects.visit(o)
}

// RememberedSlots traces n adjacent slots of an object that counts as reached already.
func (t *Tracer) RememberedSlots(first raw.Addr, n int, e object.Encoding) {
	t.workers[0].pushSlots(first, n, e)
}

// Rescan traces the children of an object that counts as reached already.
func (t *Tracer) Rescan(o raw.Addr) { t.workers[0].objects.queue.Push(object.Ref(o)) }

// Drain implements [trace.Collection].
func (t *Tracer) Drain() {
	t.traceAll()
	for t.reportVisits() {
		t.traceAll()
	}
}

func (t *Tracer) traceAll() {
	w := t.workers[0]
	for steps := 0; ; steps++ {
		switch {
		case steps >= soloSteps && (w.canShare() || t.crew.Pending() > 0) && t.canRecruit():
			t.runStage()
			return
		case w.step():
		case t.crew.Pending() > 0:
			t.crew.Pop()(0)
		default:
			return
		}
	}
}

func (t *Tracer) canRecruit() bool { return !t.Trace.Solo && t.crew.Size() > 1 }

// runStage finishes the trace on the whole crew.
func (t *Tracer) runStage() {
	t.hire(t.crew.Size())
	t.workers[0].share(1)
	t.Trace.Shared = true
	t.crew.Run()
	t.Trace.Shared = false
}

// addPacket queues f. In a stage, the packet goes on to trace all that f left
// with its worker; alone, the leader does that step by step.
func (t *Tracer) addPacket(name string, f func(w *worker)) {
	t.crew.Add(func(id int) {
		t.Region(name, func() {
			w := t.workers[id]
			w.start()
			f(w)
			for t.Trace.Shared && w.step() {
				if t.crew.Hungry() && w.canShare() {
					w.share(2)
				}
			}
		})
	})
}
