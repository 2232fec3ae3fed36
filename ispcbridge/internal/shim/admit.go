package shim

import (
	"sync"
	"sync/atomic"
)

// maxBlocked is how many goroutines may wait for an index before new calls are
// held back. One that waits inside C keeps a thread, and Go ends the process at
// 10,000 of those. One that is held back costs only its stack.
const maxBlocked = 64

var (
	blocked   atomic.Int32
	admitting sync.Mutex // so that one goroutine at a time waits for fewer
	fewer     = make(chan struct{}, 1)
)

func unblock() {
	if blocked.Add(-1) == maxBlocked {
		select {
		case fewer <- struct{}{}:
		default:
		}
	}
}

// Admit returns the system of the process, once another call may begin. It panics
// if the goroutine's context has ended, which its stop word would show only later.
func Admit() *System {
	holdBack()
	if scopesChosen.Load() > 0 && chosen().scope.cause() != nil {
		panic(errCancelled)
	}
	return Installed()
}

func holdBack() {
	if blocked.Load() <= maxBlocked || holdsIndex() { // the others may be waiting for that index
		return
	}
	admitting.Lock()
	defer admitting.Unlock()
	for blocked.Load() > maxBlocked {
		<-fewer
	}
}
