package shim

// #include "shim.h"
import "C"

import (
	"sync"
	"sync/atomic"
	"time"
)

// ISPC promises that no two threads run tasks under one threadIndex at once. A
// TaskSystem promises that only within one call, so a thread leases its index
// from a table that all systems share.
//
// A lease is free, held or wanted. C takes a free lease and returns a held one
// with a compare-and-swap each. The rest happens here, under waiting.mu:
//
//	waiter                               holder
//	take a free lease, or else           fail to swap held for free
//	mark each that would do as wanted    free it, or give it to a starving waiter
//	sleep                                wake the waiters
//
// A mark makes the holder take the lock, so no wake-up is lost. Only those who
// run a task hold a lease: a thread returns its own before it calls the system,
// so no holder ever waits for a waiter. It also looks for a mark between tasks.
//
// TestThreadIndicesAreExclusive and TestBusyCallerDoesNotStarveAnother check this.

// starving is how long other threads may take a lease ahead of a waiter. Handing it
// over at once would leave the index unused for a thread switch at every batch.
const starving = time.Millisecond

// A span is the indices from lo up to hi: all of a system's, or the one that a
// task had before it launched or synced.
type span struct{ lo, hi C.int32_t }

type waiter struct {
	span
	since  C.int64_t
	given  C.int32_t
	asleep sync.Mutex // unlike a sync.Cond, it works across the edge of a synctest bubble
}

var (
	// turnstiles has a *sync.Mutex for each span, which admits one waiter at a
	// time, so that a returned lease wakes few.
	turnstiles sync.Map

	waiting struct {
		mu      sync.Mutex
		waiters []*waiter // that are asleep
	}
)

var leases = &C.weft_leases

func leaseState(index C.int32_t) *int32 { return (*int32)(&leases[index].state) }

//export weftAwaitIndex
func weftAwaitIndex(lo, hi C.int32_t) C.int32_t {
	blocked.Add(1)
	defer unblock()
	w := &waiter{span: span{lo, hi}, given: C.WEFT_NO_INDEX}
	entry, _ := turnstiles.LoadOrStore(w.span, new(sync.Mutex))
	turnstile := entry.(*sync.Mutex)
	turnstile.Lock()
	defer turnstile.Unlock()

	waiting.mu.Lock()
	defer waiting.mu.Unlock()
	w.asleep.Lock()
	for w.since = C.weft_now(); w.given == C.WEFT_NO_INDEX && !w.takeOrMark(); {
		waiting.waiters = append(waiting.waiters, w)
		waiting.mu.Unlock()
		w.asleep.Lock()
		waiting.mu.Lock()
	}
	return w.given
}

// takeOrMark takes a free lease, or else reports false with all marked as wanted.
func (w *waiter) takeOrMark() bool {
	for index := w.lo; index < w.hi; index++ {
		for state := leaseState(index); atomic.LoadInt32(state) != C.WEFT_WANTED; {
			if atomic.CompareAndSwapInt32(state, C.WEFT_FREE, C.WEFT_HELD) {
				w.given = index
				return true
			}
			atomic.CompareAndSwapInt32(state, C.WEFT_HELD, C.WEFT_WANTED)
		}
	}
	return false
}

//export weftPassOnIndex
func weftPassOnIndex(index C.int32_t) {
	waiting.mu.Lock()
	defer waiting.mu.Unlock()
	var heir *waiter
	latest := C.weft_now() - C.int64_t(starving)
	for _, w := range waiting.waiters {
		if w.lo <= index && index < w.hi && w.since < latest {
			heir, latest = w, w.since
		}
		w.asleep.Unlock()
	}
	waiting.waiters = waiting.waiters[:0]
	if heir != nil {
		heir.given = index
	} else {
		atomic.StoreInt32(leaseState(index), C.WEFT_FREE)
	}
}
