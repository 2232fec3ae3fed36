package taskpool

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskpool/internal/deque"
	"example.com/weft.git/taskpool/internal/idle"
	"example.com/weft.git/taskpool/internal/roster"
)

// cacheLine covers the pair of lines that many processors fetch together.
const cacheLine = 128

// goldenRatio is the multiplier of a Fibonacci hash.
const goldenRatio = 0x9e3779b97f4a7c15

// A Runner says where a call runs: on a [*Pool], on the [*Worker] that a task
// was given, or, if nil, on the default pool.
type Runner interface {
	home() *Pool
}

// A Worker is a task's place in its pool. Passing it to a nested call makes that
// call cheaper, and lets those who wait for the task help with it. It is valid
// only on the task's goroutine, until the task returns: if the pool finds it in
// use on two, it ends the process. A nil *Worker stands for the default pool.
type Worker struct {
	// Thieves read these.
	queue deque.Deque[job]
	depth atomic.Int32 // of nested launches; thieves prefer the shallow
	_     [cacheLine - 28]byte

	serving atomic.Pointer[scope] // the call that one of the pool's own workers is helping
	_       [cacheLine - 8]byte

	pool   *Pool
	id     uint32
	parker *idle.Parker
	seat   *roster.Seat[Worker] // nil for the pool's own workers; the rest are guests

	// The rest belongs to the goroutine that holds the Worker.
	plenty   int       // see hasPlenty
	index    int       // the ThreadIndex: 0 for callers from outside
	stolen   *scope    // that of the innermost stolen piece that is running here
	victims  []*Worker // nearest first
	patience patience
	pace     pace                  // of the pieces that serve runs
	streaks  [bits.UintSize]streak // by the bit length of a loop's size
	lastLoop lastLoop
	watch    watch // begun before the piece in hand left its queue
	slice    timeSlice
	exit     *PanicError // see fail
	frames   []any       // a *freeFrames for each type of body
	launches launchGroup
	slot     *guestSlot // where a guest goes when released
	spare    *Worker    // a guest kept for the next nested launch
	littered bool       // the queue's empty slots may point to jobs that are not recycled; see tidy
	pinned   bool       // to a CPU, and so locked to its thread
	crowded  bool       // goroutines were waiting at the end of the last slice, so it does not spin
	labels   profileLabels
	shelves  []*Worker // guests that hold what this worker set aside; see share.go
	counts   counts
	_        [cacheLine]byte
}

func newWorker(p *Pool) *Worker {
	return &Worker{pool: p, id: p.made.Add(1), parker: idle.NewParker(), plenty: plentyFor(0), slice: timeSlice{left: minSlice}}
}

func (p *Pool) home() *Pool {
	if p == nil {
		return Default()
	}
	return p
}

func (w *Worker) home() *Pool {
	if w == nil {
		return Default()
	}
	return w.pool
}

// locate returns a runner's pool, and the calling task's worker if it is known.
func locate(on Runner) (*Pool, *Worker) {
	if w, _ := on.(*Worker); w != nil {
		return w.pool, w
	}
	if on == nil {
		return Default(), nil
	}
	return on.home(), nil
}

func poolOf(on Runner) *Pool {
	pool, _ := locate(on)
	return pool
}

// A guestSlot holds a free guest for the goroutines whose stacks hash to it, so
// that callers on different cores write to different cache lines.
type guestSlot struct {
	guest atomic.Pointer[Worker]
	_     [cacheLine - 8]byte
}

func newGuestCache(workers int) []guestSlot { return make([]guestSlot, 16<<bits.Len(uint(workers))) }

// goroutineHash tends to differ between goroutines, and to stay the same for one.
func goroutineHash() uint {
	var onStack byte
	return uint(uint64(uintptr(unsafe.Pointer(&onStack))>>11) * goldenRatio >> 40)
}

// lease returns a guest: a Worker with an empty queue, for a goroutine that has
// none or needs another.
func (p *Pool) lease() *Worker {
	if len(p.guestCache) == 0 {
		panic("taskpool: the zero Pool cannot run tasks; get one from New or Default")
	}
	slot := &p.guestCache[goroutineHash()&uint(len(p.guestCache)-1)]
	w := slot.guest.Swap(nil)
	if w == nil {
		w = p.freeGuest()
	}
	w.slot = slot
	w.inherit(0, nil, 0)
	return w
}

func (p *Pool) freeGuest() *Worker {
	if seat := p.guests.Lease(); seat != nil {
		return seat.Value
	}
	var w *Worker
	if p.bubbled {
		w = newWorker(p)
	} else {
		outsideBubble(func() { w = newWorker(p) })
	}
	w.victims = p.workers
	w.seat = p.guests.Add(w)
	return w
}

// inherit places a guest in the call that it is to work for.
func (w *Worker) inherit(index int, stolen *scope, depth int32) {
	w.index, w.stolen, w.slice.looked = index, stolen, 0
	if w.depth.Load() != depth {
		w.depth.Store(depth)
	}
}

// release gives back a guest, whose queue must be empty.
func (w *Worker) release() {
	w.tidy()
	w.exit = nil
	p := w.pool
	if other := w.slot.guest.Swap(w); other != nil {
		p.guests.Release(other.seat)
	}
}

// tidy publishes the counts of a Worker whose queue is empty, and lets go of
// finished jobs.
func (w *Worker) tidy() {
	w.counts.flush()
	if w.littered {
		w.littered = false
		w.queue.Scrub()
	}
}
