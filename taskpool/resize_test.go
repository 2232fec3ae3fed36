package taskpool

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnElasticPoolFollowsGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	synctest.Test(t, func(t *testing.T) {
		p, err := newPool(Options{Workers: 5}, true)
		require.NoError(t, err)
		defer p.Close()

		var running, ran atomic.Int32
		done := make(chan struct{})
		go func() {
			defer close(done)
			Each(p, make([]struct{}, 1000), func(*Worker, int, *struct{}) {
				running.Add(1)
				time.Sleep(time.Second)
				running.Add(-1)
				ran.Add(1)
			})
		}()
		for _, step := range [][2]int{{3, 3}, {5, 5}, {1, 2}, {64, 6}, {4, 4}} {
			runtime.GOMAXPROCS(step[0])
			time.Sleep(3 * time.Second)
			synctest.Wait()
			assert.EqualValues(t, step[1], running.Load(), "at GOMAXPROCS %d", step[0])
			assert.Equal(t, 6, p.Threads())
		}
		<-done
		assert.EqualValues(t, 1000, ran.Load())
	})
}

func TestTheDefaultPoolIsElasticUpToEveryCPU(t *testing.T) {
	assert.True(t, Default().elastic)
	assert.GreaterOrEqual(t, Default().Threads(), runtime.NumCPU())
}

func TestTheDefaultPoolCannotBeClosed(t *testing.T) {
	Default().Close()
	assert.False(t, Default().closed.Load())
}
