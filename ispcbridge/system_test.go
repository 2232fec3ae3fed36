//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func TestSystemSeesEveryCall(t *testing.T) {
	for name, inner := range map[string]taskapi.TaskSystem{"pool": taskpool.Default(), "shortcut": ispcbridge.Shortcut(nil)} {
		s := &spy{TaskSystem: inner}
		on(t, name, s, func(t *testing.T) {
			kernels.Fib(15) // 986 tasks launch two others each
			kernels.Gather(1, 0, 0)
			assert.EqualValues(t, 2*986+2, s.allocs.Load())
			assert.EqualValues(t, 2*986+2, s.launches.Load())
			assert.EqualValues(t, 2*986, s.nested.Load())
			assert.EqualValues(t, 986+2, s.syncs.Load())
		})
	}
}

func TestWithAppliesToOneGoroutine(t *testing.T) {
	process, outer, inner := &spy{TaskSystem: taskapi.Serial{}}, &spy{TaskSystem: taskapi.NewGoroutines(3)}, &spy{TaskSystem: taskapi.Serial{}}
	install(t, process)
	launch := func(n int32) { kernels.Gather(n, 1, 0) }
	ispcbridge.With(outer, func() {
		kernels.Fib(5) // 15 launches, on several goroutines
		concurrently(1, func(int) { launch(1) })
		assert.Panics(t, func() { ispcbridge.With(inner, func() { launch(2); panic("out") }) })
		ispcbridge.With(nil, func() { launch(4) })
		launch(100)
	})
	launch(10)
	assert.EqualValues(t, 11, process.launches.Load())
	assert.EqualValues(t, 115, outer.launches.Load())
	assert.EqualValues(t, 2, inner.launches.Load())
}

func TestThreadCountFollowsTheSystem(t *testing.T) {
	assert.Equal(t, taskpool.Default().Threads(), ispcbridge.ThreadCount())
	install(t, taskapi.NewGoroutines(7))
	ispcbridge.With(ispcbridge.Shortcut(newPool(t, 4)), func() { assert.Equal(t, 5, ispcbridge.ThreadCount()) })
	assert.Equal(t, 7, ispcbridge.ThreadCount())
}

func TestInstallReturnsThePreviousSystem(t *testing.T) {
	shortcut := ispcbridge.Shortcut(nil)
	assert.Nil(t, ispcbridge.Install(shortcut))
	assert.Equal(t, shortcut, ispcbridge.Install(taskapi.Serial{}))
	assert.Equal(t, taskapi.Serial{}, ispcbridge.Install(nil))
}

func TestInstallDuringCalls(t *testing.T) {
	install(t, nil)
	var stop atomic.Bool
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			for !stop.Load() {
				assert.EqualValues(t, 55, kernels.Fib(10))
			}
		})
	}
	for range 10 {
		ispcbridge.Install(ispcbridge.Shortcut(nil))
		runtime.GC()
		ispcbridge.Install(taskapi.NewGoroutines(3))
		runtime.GC()
	}
	stop.Store(true)
	callers.Wait()
}

func TestReplacedSystemIsCollected(t *testing.T) {
	s := &spy{TaskSystem: taskapi.Serial{}}
	ref := weak.Make(s)
	ispcbridge.Install(s)
	kernels.Fib(3)
	ispcbridge.Install(nil)
	for collections := 0; ref.Value() != nil; collections++ {
		require.Less(t, collections, 1000, "the bridge keeps the system")
		runtime.GC()
	}
}
