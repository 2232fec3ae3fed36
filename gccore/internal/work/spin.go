package work

import "runtime"

// Most waits in a collection are shorter than waking a thread takes. Even yielding can cost a
// goroutine its core, and all that it has in the caches there.
const (
	spins  = 30_000 // some tens of microseconds
	yields = 500
)

// Spin waits a moment for done without giving up the core. It does not wait at all if there are
// more threads at work than cores, since it would keep one of them from running.
func Spin(threads int, done func() bool) {
	if threads <= runtime.GOMAXPROCS(0) {
		for range spins {
			if done() {
				return
			}
		}
	}
}

// Yield waits a little for done without sleeping, and reports whether it came.
func Yield(done func() bool) bool {
	for range yields {
		if done() {
			return true
		}
		runtime.Gosched()
	}
	return false
}
