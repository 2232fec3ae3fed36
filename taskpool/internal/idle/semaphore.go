package idle

// A semaphore is the only thing here that blocks. It has a file to itself so
// that package explore can replace it.
type semaphore chan struct{}

func newSemaphore() semaphore { return make(semaphore, 1) }
func (s semaphore) acquire()  { <-s }
func (s semaphore) release()  { s <- struct{}{} }
