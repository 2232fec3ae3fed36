package gccore

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
	"example.com/weft.git/gccore/internal/verify"
	"example.com/weft.git/gccore/internal/work"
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
// of them collects.
type Heap struct {
	// Fixed by New.
	options Options
	pool    *block.Pool
	crew    *work.Crew
	done    chan struct{}

	// Written under mu, and read without it.
	layouts  atomic.Pointer[layout.Table]
	stopping atomic.Bool // a mutator is stopping the world, or has stopped it
	closed   atomic.Bool

	// A running mutator may allocate from the plan's spaces and tell the verifier.
	plan     *plan.Plan
	verifier *verify.Verifier // nil unless Debug.Verify

	// A collection holds mu from start to end.
	mu       sync.Mutex
	stopped  sync.Cond // signalled when running drops to zero
	running  int       // mutators that a collection must wait for
	mutators []*Mutator
	spare    []space.Buffers // left by closed mutators, until the next collection

	tracer *tracer.Tracer
	hook   trace.Hook
	hosts  []hostTable
	state
}

// state is the part of a heap that Reset drops.
type state struct {
	journal   journal // of closed mutators; a collection adds the others'
	sources   []*Roots
	globals   globals
	pins      map[Ref]int
	mostPins  int // that the map has held
	immortals aged[raw.Addr]
	pinners   aged[raw.Addr] // objects whose layout is Pinning
	meter     meter
	stats     Stats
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
		options: o,
		crew:    work.NewCrew(o.Tasks),
		done:    make(chan struct{}),
		plan:    plan.New(plan.Config{Recipe: planRecipes[o.Plan], Limit: o.Limit, MoveAll: o.Debug.Move, Poison: o.Debug.Poison}),
	}
	h.pool = h.plan.Pool
	h.tracer = tracer.New(h.crew, o.Delegate == SpaceTableDelegate)
	h.stopped.L = &h.mu
	h.layouts.Store(&layout.Table{{}})
	if o.Debug.Verify {
		h.verifier = new(verify.Verifier)
	}
	return h, nil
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

// Contains reports whether r points into this heap's memory. It is safe for any
// value, and says nothing of whether an object is there.
func (h *Heap) Contains(r Ref) bool { return r%raw.WordSize == 0 && h.pool.Contains(raw.Addr(r)) }

// Reset drops all objects, roots, handles, charges and statistics, and gives all
// memory back. Layouts and the hook stay. No mutator may be open.
func (h *Heap) Reset() error {
	return h.locked(func() error {
		if len(h.mutators) > 0 {
			return errors.New("gccore: close mutator " + h.mutators[0].name + " before Reset")
		}
		h.reset()
		return nil
	})
}

// Close ends the heap: allocating, rooting and collecting now give [ErrClosed].
// The memory goes back once no mutator is open, so it is safe to close a heap
// that others are using. Closing twice does nothing.
func (h *Heap) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.close()
}

// Done returns a channel that is closed when the heap is.
func (h *Heap) Done() <-chan struct{} { return h.done }

func (h *Heap) close() {
	if h.closed.Swap(true) {
		return
	}
	close(h.done)
	if len(h.mutators) == 0 {
		h.reset()
		return
	}
	for _, m := range h.mutators {
		atomic.StoreUintptr(&m.buffers.Small.Limit, 0)
	}
	// For mutators that nobody closes.
	runtime.AddCleanup(h, (*block.Pool).Reset, h.pool)
}

func (h *Heap) reset() {
	if h.hook != nil {
		h.hook.Reset()
	}
	for _, t := range h.hosts {
		t.reset()
	}
	if h.verifier != nil {
		h.verifier = new(verify.Verifier)
	}
	h.globals.releaseAll()
	h.state, h.spare = state{}, nil
	h.plan.Reset()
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
