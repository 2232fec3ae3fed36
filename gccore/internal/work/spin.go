package work

import "runtime"

// Waking a thread takes up to a tenth of a millisecond, which is longer than most waits in a collection.
// Even yielding can cost a goroutine its core, and all that it has in the caches there.
const (
	spins = 30_000 // some tens of microseconds

	// These outlast a usual pause. With more, a waiter that shares a core with the thread it waits for
	// would hold that up for milliseconds.
	spinsInAPause  = 6
	yieldsInACrowd = 500 // where no thread may spin
)

// crowded reports whether a thread that spins would keep another of so many from running.
func crowded(threads int) bool { return threads > runtime.GOMAXPROCS(0) }

// Spin waits a moment for done without giving up the core, unless so many threads need it.
func Spin(threads int, done func() bool) {
	if !crowded(threads) {
		spin(spins, done)
	}
}

// Await waits for done without sleeping, for about as long as a pause, and reports whether it came.
func Await(threads int, done func() bool) bool {
	rounds, polls := spinsInAPause, spins
	if crowded(threads) {
		rounds, polls = yieldsInACrowd, 1
	}
	for range rounds {
		if spin(polls, done) {
			return true
		}
		runtime.Gosched()
	}
	return false
}

func spin(polls int, done func() bool) bool {
	for range polls {
		if done() {
			return true
		}
	}
	return false
}
