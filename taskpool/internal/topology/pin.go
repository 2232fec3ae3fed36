package topology

import "runtime"

// Go runs f on a new goroutine whose thread is pinned to a CPU, and returns once
// it is pinned. If pinning fails, f does not run. When f ends the thread is given
// back as it was, and only then is done called.
func Go(id int, f, done func()) error {
	pinned := make(chan error)
	go func() {
		runtime.LockOSThread()
		if onMainThread() { // hold on to it, so that the next goroutine gets another
			err := Go(id, f, done)
			runtime.UnlockOSThread()
			pinned <- err
			return
		}
		restore, err := pinThread(id)
		if err != nil {
			runtime.UnlockOSThread()
			pinned <- err
			return
		}
		defer done()
		defer func() {
			if restore() == nil { // or else the thread ends with the goroutine
				runtime.UnlockOSThread()
			}
		}()
		pinned <- nil
		f()
	}()
	return <-pinned
}
