package shim

import (
	"runtime"
	"sync/atomic"
)

// A gate holds new calls back while too many are in the task system. Each of those keeps a
// thread, even as it waits for a processor or an index, and Go ends the process at 10,000 threads.
// A call that is held back costs only its stack. TestMoreCallersThanThreads checks this.
//
// count_inside adds a call when one of its groups first goes to Go, and weftSync takes it off when
// that group ends. Standing teams are few, so their launches are not counted. weftGuard takes one
// off for the length of each callback, counted or not, so the count may be negative.
type gate struct {
	inside *atomic.Int32 // less the callbacks in progress, which may be waiting for a new call
	room   chan struct{} // wakes one call that is held back, which wakes the next
}

var (
	maxInside = int32(64 + runtime.NumCPU())
	// Calls that lease have a gate to themselves, so that their waits hold back no others.
	notLeasing, leasing = gate{&inside[0], make(chan struct{}, 1)}, gate{&inside[1], make(chan struct{}, 1)}
)

func gateFor(leases bool) *gate {
	if leases {
		return &leasing
	}
	return &notLeasing
}

func (g *gate) add(calls int32) {
	if g.inside.Add(calls) <= maxInside {
		select {
		case g.room <- struct{}{}:
		default:
		}
	}
}

func (g *gate) holdBack(done <-chan struct{}) {
	for g.inside.Load() > maxInside && !keepsThread() {
		select {
		case <-g.room:
			g.add(0)
		case <-done:
			return
		}
	}
}

// Admit returns the system of the process, once another call may begin. It panics
// if the goroutine's context has ended, which its stop word would show only later.
func Admit(leases bool) *System {
	gateFor(leases).holdBack(nil)
	if scopesChosen.Load() > 0 && chosen().scope.cause() != nil {
		panic(errCancelled)
	}
	return Installed()
}
