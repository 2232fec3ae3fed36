package work

import "runtime"

// Most waits in a collection are shorter than waking a thread takes. Even yielding can cost a
// goroutine its core, and all that it has in the caches there, so that comes second.
const (
	spins  = 30_000 // some tens of microseconds
	yields = 500
)

// Spin waits a little while for done, and reports whether it came.
func Spin(done func() bool) bool {
	for i := 0; i < spins+yields; i++ {
		if done() {
			return true
		}
		if i >= spins {
			runtime.Gosched()
		}
	}
	return false
}
