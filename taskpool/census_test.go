package taskpool

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACensusSeesWaitingGoroutinesWhenItIsDue(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stop atomic.Bool
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer stop.Store(true)
	for range 2 {
		waiting.Go(func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	var c census
	var sample [1]metrics.Sample
	assert.True(t, c.crowded(0, &sample))
	assert.False(t, c.crowded(censusInterval-1, &sample))
	assert.True(t, c.crowded(censusInterval, &sample))
}
