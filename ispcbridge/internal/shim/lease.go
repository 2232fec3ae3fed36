package shim

// #include "shim.h"
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Scratch that goes by threadIndex may be shared by concurrent calls, but a TaskSystem's indices
// are unique only within one of its calls. So a kernel that could read threadIndex leases its
// indices from a table that all systems share. Any other takes the system's, and never waits.
//
// A lease is free, held or wanted. C takes a free lease and returns a held one by itself.
//
//	waiter                               holder
//	join the queue                       swap the lease for free
//	serve the queue                      if it was wanted, serve the queue
//	sleep until served
//
// Serving marks every lease that would suit a waiter as wanted, so no wake-up is lost.
// A thread returns its lease before it calls the system, and looks for a mark between
// tasks. So only a callback can block with one.
//
// TestThreadIndicesAreExclusive and TestBusyCallerDoesNotStarveAnother check this.

// turn is how long running threads may take leases ahead of the waiters. Handing each
// over at once would leave the index unused for a thread switch after every task.
const turn = time.Millisecond

// A waiter needs an index from lo up to hi, unless its call is stopped first.
type waiter struct {
	lo, hi, given C.int32_t
	stop          *uintptr   // may be nil
	asleep        sync.Mutex // unlike a channel, it works across the edge of a synctest bubble
}

var (
	serving  sync.Mutex // guards queue
	queue    []*waiter
	turnEnds atomic.Int64 // a turn begins whenever a waiter is served
	leases   = &C.weft_leases
)

//export weftAwaitIndex
func weftAwaitIndex(stop *C.uintptr_t, lo, hi C.int32_t) C.int32_t {
	w := &waiter{lo: lo, hi: hi, given: C.WEFT_NO_INDEX, stop: word(stop)}
	w.asleep.Lock()
	serve(w)
	w.asleep.Lock()
	return w.given
}

//export weftPassOnIndex
func weftPassOnIndex() {
	if int64(C.weft_now()) < turnEnds.Load() {
		go serve() // later, so that this thread can take the lease again first
	} else {
		serve()
	}
}

// serve wakes each waiter, oldest first, whose call is stopped or that can be given a lease.
func serve(newcomers ...*waiter) {
	serving.Lock()
	defer serving.Unlock()
	queue = slices.DeleteFunc(append(queue, newcomers...), func(w *waiter) bool {
		served := w.stop != nil && atomic.LoadUintptr(w.stop) != 0 || w.takeOrMark()
		if served {
			w.asleep.Unlock()
		}
		return served
	})
}

// takeOrMark takes a free lease, or else reports false with all marked as wanted.
func (w *waiter) takeOrMark() bool {
	for index := w.lo; index < w.hi; index++ {
		if atomic.SwapInt32((*int32)(&leases[index].state), C.WEFT_WANTED) == C.WEFT_FREE {
			w.given = index
			turnEnds.Store(int64(C.weft_now()) + int64(turn))
			return true
		}
	}
	return false
}
