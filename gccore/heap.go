package gccore

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/agelist"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/probe"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/internal/verify"
	"example.com/weft.git/gccore/internal/work"
	"example.com/weft.git/gccore/internal/worklist"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/taskapi"
)

var (
	// ErrOutOfMemory means that a request does not fit. The heap stays usable.
	ErrOutOfMemory = errors.New("gccore: out of memory")
	// ErrClosed means that the heap or the mutator has been closed.
	ErrClosed = errors.New("gccore: closed")
	// ErrCorrupt is wrapped by the panics of [Debug.Verify].
	ErrCorrupt = verify.ErrCorrupt
)

// A Heap is a collected heap. Its methods are safe for concurrent use, and none
// of them collects. Those that change the heap, and Stats, wait for a pause to end, so
// a callback in one must not call them. Uncharge and Overdraw do not
// wait for one.
//
// A heap that Go finds unreachable gives its memory back, unless it has an open
// mutator or a pin.
type Heap struct {
	// Fixed by New, but for the limit, which a pause may change.
	options  Options
	makePlan plan.Maker
	pool     *block.Pool
	crew     *work.Crew
	remains  *remains
	done     chan struct{}

	// Written under mu, and read without it.
	layouts  atomic.Pointer[layout.Table]
	stopping atomic.Bool // a mutator is stopping the world, or has stopped it
	closed   atomic.Bool

	reporters reporters // under mu

	// A collection holds mu from start to end.
	mu       sync.Mutex
	stopped  sync.Cond    // signalled when running drops to zero, and on closing
	running  atomic.Int32 // mutators that a collection must wait for
	mutators mutators
	pause    pause // the leader's. It is kept here, so that collecting leaves no garbage for Go.

	hook     trace.Hook
	hosts    []anyHost
	defined  []*Layout
	birth    raw.Header     // the age and flags of a new object; running mutators read it
	observer probe.Observer // nil outside tests
	*state
}

// state is the part of a heap that Reset drops.
type state struct {
	// Running mutators use these. Only a pause changes marking and pace.
	plan       plan.Plan
	verifier   *verify.Verifier // nil unless Debug.Verify
	remembered worklist.List    // old objects that have been written to
	marking    bool
	pace       pacer.State

	spaces      []space.Space
	leftBuffers []space.Buffers // left by closed mutators, until the next collection
	faults      tracer.Faults
	tracer      *tracer.Tracer
	marker      *tracer.Marker // nil until first needed

	sources   []*Roots
	globals   agelist.List[*Global]
	pins      pins
	immortals agelist.List[Ref]
	pinners   pinners

	stats Stats
}

// New returns an empty heap, which takes no memory until it is used.
func New(o Options) (*Heap, error) {
	if err := errors.Join(o.validate(), o.Debug.parse(os.Getenv(debugVariable))); err != nil {
		return nil, err
	}
	if o.Tasks == nil {
		o.Tasks = taskapi.NewGoroutines(0)
	}
	h := &Heap{
		options:  o,
		makePlan: planMakers[o.Plan],
		pool:     block.NewPool(o.Limit, o.Debug.Poison),
		crew:     work.NewCrew(o.Tasks),
		done:     make(chan struct{}),
	}
	h.stopped.L, h.reporters.progress.L = &h.mu, &h.mu
	h.layouts.Store(&layout.Table{{}})
	h.start()
	h.freeWhenUnreachable()
	return h, nil
}

// start gives the heap the state of an empty one.
func (h *Heap) start() {
	h.state = &state{plan: h.makePlan(plan.Config{Pool: h.pool, MoveAll: h.options.Debug.Move})}
	h.tracer = h.newTracer()
	h.spaces, h.remembered.Pool, h.pinners.heap = h.plan.Spaces(), h.pool, h
	h.globals.Placed, h.pins.list.Placed = placeGlobal, h.pins.place
	if h.options.Debug.Verify && h.traits().Collects {
		h.verifier = new(verify.Verifier)
	}
	h.pace = pacer.New(h.traits(), h.options.Limit)
	h.pool.Allow(h.pace.Allowance, 1, h.pace.FreshBelow())
	h.setBirth(false)
}

func (h *Heap) newTracer() *tracer.Tracer {
	return tracer.New(h.pool, h.crew, &h.faults, h.options.Delegate == SpaceTableDelegate)
}

// traits returns what the plan can do, with the hook that it has.
func (h *Heap) traits() pacer.Traits {
	t := h.plan.Traits()
	_, incremental := h.hook.(trace.IncrementalHook)
	t.Hooked = h.hook != nil
	t.Incremental = t.Incremental && (incremental || !t.Hooked)
	return t
}

// SetHook installs the heap's one hook. Two could not agree on what is reached.
func (h *Heap) SetHook(hook trace.Hook) error {
	return h.locked(func() error {
		if h.hook != nil {
			return errors.New("gccore: the heap already has a hook")
		}
		h.hook = hook
		return nil
	})
}

// Memory returns where the heap's hook keeps its lists.
func (h *Heap) Memory() trace.Memory { return hookMemory{h} }

// Contains reports whether r points into this heap's memory. It is safe for any
// value, and says nothing of whether an object is there.
func (h *Heap) Contains(r Ref) bool { return r%raw.WordSize == 0 && h.pool.Contains(raw.Addr(r)) }

func (h *Heap) checkRef(r Ref) error {
	if r != Nil && !h.Contains(r) {
		return fmt.Errorf("gccore: %#x is not an object of this heap", r)
	}
	return nil
}

// Reset drops all objects, roots, handles, charges and statistics, and gives all
// memory back. Layouts, hosts, the hook and the limit stay. No mutator may be open.
func (h *Heap) Reset() error {
	defer h.reportDeaths()
	return h.locked(func() error {
		if open := h.mutators.open; len(open) > 0 {
			return errors.New("gccore: close mutator " + open[0].name + " before Reset")
		}
		h.reset()
		return nil
	})
}

// Close ends the heap: allocating, rooting and collecting now give [ErrClosed], and
// so does a call that is waiting for other mutators to stop. The memory goes back
// once no mutator is open, so it is safe to close a heap that others are using.
// Closing twice does no harm.
func (h *Heap) Close() {
	defer h.reportDeaths()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopMarker()
	h.close()
}

// Done returns a channel that is closed when the heap is.
func (h *Heap) Done() <-chan struct{} { return h.done }

func (h *Heap) close() {
	if h.closed.Swap(true) {
		return
	}
	close(h.done)
	h.stopped.Broadcast()
	h.reporters.progress.Broadcast()
	h.interruptAll()
	h.settle()
}

// settle is due when the heap has closed, or its mutators or pins have changed.
func (h *Heap) settle() {
	open := len(h.mutators.open)
	h.remains.inUse.Store(!h.closed.Load() && open+h.pins.list.Len() > 0)
	if open == 0 && h.closed.Load() {
		h.reset()
		h.remains.cleanup.Stop()
	}
}

func (h *Heap) reset() {
	if h.hook != nil {
		h.hook.Reset()
	}
	for _, t := range h.hosts {
		t.clear()
	}
	h.globals.Each(false, func(g **Global) { (*g).forget() })
	h.pool.Reset()
	h.remains.inUse.Store(false)
	h.start()
}

// locked runs f under the heap's lock, unless the heap is closed.
func (h *Heap) locked(f func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed.Load() {
		return ErrClosed
	}
	return f()
}
