package shim

import "sync/atomic"

// maxBlocked is how many goroutines may wait for an index before new calls that
// lease are held back. One that waits inside C keeps a thread, and Go ends the process
// at 10,000 of those. One that is held back costs only its stack.
const maxBlocked = 64

var (
	blocked atomic.Int32             // the length of the queue, as serve last left it
	fewer   = make(chan struct{}, 1) // wakes one goroutine that is held back, which wakes the next
)

// Admit returns the system of the process, once another call may begin. It panics
// if the goroutine's context has ended, which its stop word would show only later.
func Admit(leases bool) *System {
	if leases {
		holdBack(nil)
	}
	if scopesChosen.Load() > 0 && chosen().scope.cause() != nil {
		panic(errCancelled)
	}
	return Installed()
}

func holdBack(done <-chan struct{}) {
	for blocked.Load() > maxBlocked && !keepsThread() {
		select {
		case <-fewer:
			admitNext()
		case <-done:
			return
		}
	}
}

func admitNext() {
	if blocked.Load() <= maxBlocked {
		select {
		case fewer <- struct{}{}:
		default:
		}
	}
}
