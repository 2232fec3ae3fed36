package taskpool

import (
	"runtime"
	"sync"
	"time"
)

// Goroutines and channels belong to the testing/synctest bubble that makes them, and
// using them beyond it is fatal. So what a pool from outside makes on demand, it makes
// outside. TestAPoolOutlivesABubble checks this.

// inBubble goes by the clock, which in a bubble has no monotonic reading.
func inBubble() bool {
	t := time.Now()
	return t == t.Round(0) //nolint:staticcheck // Equal ignores that reading
}

// outsideBubble calls f on a goroutine that belongs to no bubble. A cleanup is the
// only such goroutine that code in a bubble can get.
func outsideBubble(f func()) {
	if !inBubble() {
		f()
		return
	}
	var running sync.Mutex
	running.Lock()
	runtime.AddCleanup(new(*byte), func(f func()) { f(); running.Unlock() }, f)
	for !running.TryLock() {
		runtime.GC()
	}
}
