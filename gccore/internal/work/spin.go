package work

import "runtime"

// Waking a thread takes up to a tenth of a millisecond, which is longer than most waits in a collection, so
// a waiter spins before it sleeps. It never yields: that would put it behind every other runnable goroutine.

// A Patience is a number of polls.
type Patience int

// With more than these, a waiter that shares a core with the thread it waits for would hold that up for milliseconds.
const (
	Moment Patience = 30_000     // some tens of microseconds
	Pause           = 6 * Moment // outlasts a usual one
)

// Spin waits for done without giving up the core, and reports whether it came. It only looks once
// if there are more threads at work than cores, since it would keep one of them from running.
func (p Patience) Spin(threads int, done func() bool) bool {
	if threads > runtime.GOMAXPROCS(0) {
		p = 1
	}
	for range p {
		if done() {
			return true
		}
	}
	return false
}
