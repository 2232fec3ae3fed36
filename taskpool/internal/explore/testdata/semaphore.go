package idle

import "example.com/weft.git/taskpool/internal/explore"

type semaphore struct{ *explore.Semaphore }

func newSemaphore() semaphore { return semaphore{explore.NewSemaphore()} }
func (s semaphore) acquire()  { s.Acquire() }
func (s semaphore) release()  { s.Release() }
