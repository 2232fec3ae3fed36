//go:build cgo

package shim

import (
	"runtime"
	"sync"
	"time"
)

// Go's monitor thread preempts a goroutine that has run for 10 ms. If it finds
// that goroutine in C, it goes back to waking every few tens of microseconds, and
// with every core at work those wake-ups cost up to a tenth of the machine.
// Yielding before then lets the monitor sleep.
const (
	yieldAfter     = 4 * time.Millisecond
	batchesPerLook = 8                    // at the clock
	maxLookGap     = 2 * time.Millisecond // beyond it there was a pause, or batches so long that they wake the monitor anyway
)

// A stint is an unbroken run of batches.
type stint struct {
	batches       uint
	began, looked time.Duration
}

var (
	stints = sync.Pool{New: func() any { return new(stint) }} // in effect, one for each processor
	epoch  = time.Now()
)

// yieldNowAndThen is called after each batch.
func yieldNowAndThen() {
	s := stints.Get().(*stint)
	s.batches++
	due := s.batches%batchesPerLook == 0 && s.due(time.Since(epoch))
	stints.Put(s)
	if due {
		runtime.Gosched()
	}
}

func (s *stint) due(now time.Duration) bool {
	broken, over := now-s.looked > maxLookGap, now-s.began > yieldAfter
	s.looked = now
	if broken || over {
		s.began = now
	}
	return over && !broken
}
