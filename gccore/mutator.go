package gccore

import (
	"errors"
	"unsafe"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/trace"
)

// A Mutator is one goroutine's access to a heap. It may pass from goroutine to
// goroutine, but only one uses it at a time, and a goroutine touches objects only
// while it has one.
//
// A collection waits until every other open mutator has stopped: by allocating,
// at a [Mutator.Safepoint], or inside [Mutator.Blocking]. So a goroutine must
// not use two mutators of one heap, except the second inside the first's
// Blocking.
type Mutator struct {
	// The owner uses the fields while the mutator runs, and a collection while it
	// does not. The heap's lock orders the two.

	_       [64]byte // keeps mutators out of each other's cache lines
	buffers space.Buffers
	locals  []Word // an array of the pool's; see scope.go
	heap    *Heap
	owner   block.Owner // of the heap's objects
	exempt  block.Owner // see Heap.exemption

	remembered []raw.Addr        // on their way to the heap's set
	wrapping   []*Roots          // the children of Go values whose objects are being allocated
	spareStats []CollectionStats // empty; for the news of its next pause
	countdown  int               // allocations until Debug.Every collects

	turn   turn
	name   string
	index  int
	seat   int    // in the list of open mutators
	status status // written under the heap's lock
}

type status uint8

const (
	running status = iota
	stopped
	closed
)

const mutatorSize = int(unsafe.Sizeof(Mutator{}) + unsafe.Sizeof(space.Bumps{}))

var errBlocked = errors.New("gccore: a stopped mutator was used: inside its own Blocking, in OnDeath or a callback that runs in a pause, or by a second goroutine")

// NewMutator opens a mutator. The name appears in the log and in errors. It
// waits for a collection in progress, like the end of [Mutator.Blocking].
func (h *Heap) NewMutator(name string) (*Mutator, error) {
	m := &Mutator{heap: h, owner: h.pool.Owner(), name: name, countdown: h.options.Debug.Every}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.enter(m)
	if h.closed.Load() {
		h.leave(m)
		return nil, ErrClosed
	}
	if n := len(h.leftBuffers) - 1; n >= 0 {
		m.buffers, h.leftBuffers = h.leftBuffers[n], h.leftBuffers[:n]
	}
	m.exempt = h.exemption()
	h.mutators.add(m)
	h.pool.Hold(mutatorSize)
	h.settle()
	return m, nil
}

// Heap returns the mutator's heap.
func (m *Mutator) Heap() *Heap { return m.heap }

// Index returns the lowest number that no other open mutator had when this one
// was opened. It lets an extension keep state for each mutator in a slice, and
// use it without a lock.
func (m *Mutator) Index() int { return m.index }

// Close ends the mutator and its scopes. Closing twice does nothing.
func (m *Mutator) Close() {
	if m.close() {
		m.heap.reportDeaths()
	}
}

// close reports whether the heap is closed, and its host values have gone with this last mutator.
func (m *Mutator) close() (last bool) {
	h := m.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	switch m.status {
	case closed:
		return false
	case running:
		h.leave(m)
	}
	m.status = closed
	h.mutators.remove(m)
	if m.buffers.InUse() {
		m.buffers.Small.Interrupt() // no leader will find it there
		h.leftBuffers = append(h.leftBuffers, m.buffers)
	}
	m.flushRemembered()
	// A callback may close the mutator in the middle of a call, whose roots then hold Nil.
	roots := len(m.locals)
	trace.Free(h.pool, m.locals)
	m.buffers, m.locals = space.Buffers{}, make([]Word, roots)
	h.pool.Uncharge(mutatorSize)
	if len(h.mutators.open) == 0 {
		h.stopMarker()
	}
	h.settle()
	return h.closed.Load() && len(h.mutators.open) == 0
}

// Safepoint lets a collection that another mutator is waiting for go ahead. Call
// it in loops that may run long without allocating. A mutator that has only just
// resumed from one collection may hold up the next for 50 µs. It may collect.
func (m *Mutator) Safepoint() {
	if m.heap.stopping.Load() {
		m.yield()
	}
}

// Blocking runs f with the mutator stopped, so that others can collect. Use it
// to wait, to do I/O and to call C. Of the heap, f may touch only the payloads of
// pinned and immortal objects, through slices taken beforehand. It may collect.
func (m *Mutator) Blocking(f func()) {
	h := m.heap
	h.mu.Lock()
	if m.status == running {
		h.leave(m)
		m.buffers.Small.Interrupt() // so that an allocation inside f is caught
		defer func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			if m.status == stopped {
				h.enter(m)
			}
		}()
	}
	h.mu.Unlock()
	f()
}

// Exclusive runs f while all other mutators are stopped. It may use objects and
// the write barrier, and call nothing else that a [trace.Hook] may not. If it
// panics, the heap closes. Exclusive may collect.
func (m *Mutator) Exclusive(f func()) error { return m.lead(func(*pause) { f() }) }

// usable returns why the mutator cannot allocate, root or collect.
func (m *Mutator) usable() error {
	switch {
	case m.status == closed || m.heap.closed.Load():
		return ErrClosed
	case m.status == stopped:
		return errBlocked
	}
	return nil
}
