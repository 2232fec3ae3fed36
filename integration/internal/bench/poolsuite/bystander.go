package poolsuite

import (
	"sync"
	"sync/atomic"
	"time"

	"example.com/weft.git/integration/internal/bench"
)

// bystander times how late a goroutine wakes from a short sleep while long loops use
// every core. Its time is the lateness alone, and not the sleep's length.
func bystander(p bench.Params, l loop) bench.Workload {
	const nap = time.Millisecond
	work := even(p, l)
	var stop atomic.Bool
	var loops sync.WaitGroup
	var late time.Duration
	return bench.Workload{
		Before: func() {
			work.Before()
			stop.Store(false)
			loops.Go(func() {
				for work.Run(); !stop.Load(); {
					work.Run()
				}
			})
			time.Sleep(nap) // until the loop has reached every core
		},
		Run: func() {
			start := time.Now()
			time.Sleep(nap)
			late = time.Since(start) - nap
		},
		Time: func() time.Duration { return late },
		Check: func(n int) uint64 {
			stop.Store(true)
			loops.Wait()
			return work.Check(n)
		},
	}
}
