package shim

import (
	"sync"
	"sync/atomic"
)

// maxCrowd is how many goroutines may wait for an index before new calls are
// held back. One that waits inside C keeps a thread, and Go ends the process at
// 10,000 of those. One that waits at the door costs only its stack.
const maxCrowd = 64

var (
	crowd   atomic.Int32
	door    sync.Mutex // so that one goroutine at a time waits for thinned
	thinned = sync.NewCond(new(sync.Mutex))
)

func joinCrowd() { crowd.Add(1) }

func leaveCrowd() {
	if crowd.Add(-1) == maxCrowd {
		thinned.L.Lock()
		defer thinned.L.Unlock()
		thinned.Signal()
	}
}

// Admit returns the system of the process, once another call may begin.
func Admit() *System {
	avoidCrowd()
	if s := installed.Load(); s != nil {
		return s // without a second call, since every kernel call comes this way
	}
	return Installed()
}

func avoidCrowd() {
	if crowd.Load() > maxCrowd {
		waitAtDoor()
	}
}

func waitAtDoor() {
	if insideKernel() {
		return // the crowd may be waiting for this very thread's index
	}
	door.Lock()
	defer door.Unlock()
	thinned.L.Lock()
	defer thinned.L.Unlock()
	for crowd.Load() > maxCrowd {
		thinned.Wait()
	}
}
