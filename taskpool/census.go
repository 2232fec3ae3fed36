package taskpool

import (
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const censusInterval = 250 * time.Microsecond

// A census finds out, now and then, whether goroutines are waiting for a
// processor. Then a worker does more good by parking than by helping with a loop.
// Yielding would not do: its processor takes a yielded worker straight back, and
// looks in other processors' queues only when it has nothing.
type census struct {
	_   [cacheLine]byte
	due atomic.Int64 // the time of the next one; whoever advances it takes it
	_   [cacheLine - 8]byte
}

// crowded takes a census if one is due, and otherwise reports false.
func (c *census) crowded(now time.Duration, sample *[1]metrics.Sample) bool {
	due := c.due.Load()
	if int64(now) < due || !c.due.CompareAndSwap(due, int64(now+censusInterval)) {
		return false
	}
	sample[0].Name = "/sched/goroutines/runnable:goroutines"
	metrics.Read(sample[:])
	return sample[0].Value.Uint64() > 1 // one may be what hurry left
}
