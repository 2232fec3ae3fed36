//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"io"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
)

func TestCallbackGetsItsArgumentsAndGivesItsResult(t *testing.T) {
	assert.InDelta(t, -3+0.5+(1<<40)+1000, kernels.Mix(-3, 0.5, 1<<40, true), 0)
}

// callBack launches n tasks that call Callback, with or without leased indices.
func callBack(leased bool, n int32) {
	if leased {
		kernels.CallBackSeated(make([]int32, ispcbridge.ThreadCount()), n)
	} else {
		kernels.CallBack(n)
	}
}

// failNth makes the nth callback from now fail, and returns the count of those that are running.
func failNth(n int32, fail func()) *atomic.Int32 {
	var calls, running atomic.Int32
	kernels.Callback = func() {
		running.Add(1)
		defer running.Add(-1)
		if runtime.Gosched(); calls.Add(1) == n {
			fail()
		}
	}
	return &running
}

func TestCallbackPanicFailsOnlyItsCall(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		concurrently(2, func(i int) {
			for n := range int32(32) {
				if i == 0 {
					running := failNth(n+1, func() { panic(n) })
					failure := failureOf(t, func() { callBack(n%2 == 0, 32) })
					assert.Equal(t, n, failure.Value)
					assert.Contains(t, string(failure.Stack), "failNth")
					assert.Zero(t, running.Load())
				}
				checkGrid(t, 5, 3, 1, 100, n%3)
			}
		})
		checkRecovered(t)
	})
}

// Go reuses the C stack as soon as a panic has passed, and the task would write all over it.
func TestCallbackPanicWaitsForTasksThatPointIntoTheKernel(t *testing.T) {
	onParallelSystems(t, func(t *testing.T) {
		kernels.Callback = func() { panic("boom") }
		for range 10 {
			var trail kernels.Trail
			assert.Equal(t, "boom", failureOf(t, func() { kernels.CallBackBesideTasks(&trail) }).Value)
			assert.Equal(t, kernels.Trail{Started: 1, Finished: 1}, trail)
		}
	})
}

func TestCallbackMayCallGoexit(t *testing.T) {
	onParallelSystems(t, func(t *testing.T) {
		for n := range int32(16) {
			running := failNth(n+1, runtime.Goexit)
			concurrently(1, func(int) {
				defer func() {
					if value := recover(); value != nil { // it was another goroutine that ended
						assert.ErrorIs(t, value.(error), taskapi.ErrGoexit)
					}
				}()
				callBack(n%2 == 0, 16)
				t.Error("the kernel returned")
			})
			assert.Zero(t, running.Load())
			checkGrid(t, 5, 3, 1, 100, 0)
		}
		checkRecovered(t)
	})
}

func TestCallbackMayRecoverFromItsOwnKernel(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		var failures atomic.Int32
		kernels.Callback = func() {
			assert.ErrorIs(t, failureOf(t, func() { countTasks(65536, 65536, 1) }), taskapi.ErrTooManyTasks)
			failures.Add(1)
		}
		kernels.CallBack(8)
		assert.EqualValues(t, 8, failures.Load())
	})
}

func TestACallbacksKernelLeavesItsCallersFailureAlone(t *testing.T) {
	pool := newPool(t, 1)
	on(t, "shortcut", ispcbridge.Shortcut(pool), func(t *testing.T) {
		var arrived int32
		kernels.Callback = func() {
			atomic.AddInt32(&arrived, 1)
			if await(&arrived, 2); !strings.Contains(string(debug.Stack()), "testing.tRunner") {
				panic("on the worker")
			}
			for pool.IdleWord().Load() == 0 { // until the worker has failed the call, and left
				runtime.Gosched()
			}
			checkGrid(t, 3, 1, 1, 1, 0)
		}
		assert.Equal(t, "on the worker", failureOf(t, func() { kernels.CallBack(2) }).Value)
	})
}

// namedTasks runs two kernels in turn, each on two threads. It returns the share of
// the tasks on other goroutines whose stacks, which a profile samples, name their kernel.
func namedTasks(t *testing.T) float64 {
	const rounds = 200
	var elsewhere, named atomic.Int32
	for i := range rounds {
		kernel, name := kernels.CallBack, "kernels.CallBack."
		if i%2 == 1 {
			kernel, name = kernels.CallBackAgain, "kernels.CallBackAgain."
		}
		var arrived int32
		kernels.Callback = func() {
			if stack := string(debug.Stack()); !strings.Contains(stack, "testing.tRunner") {
				if elsewhere.Add(1); strings.Contains(stack, name) {
					named.Add(1)
				}
			}
			atomic.AddInt32(&arrived, 1)
			await(&arrived, 2)
		}
		kernel(2)
	}
	require.GreaterOrEqual(t, elsewhere.Load(), int32(rounds))
	return float64(named.Load()) / float64(elsewhere.Load())
}

func TestProfilesNameTheKernelOnWorkers(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // or else go test is taking one
		defer pprof.StopCPUProfile()
	}
	on(t, "pool", newPool(t, 1), func(t *testing.T) { assert.InDelta(t, 1, namedTasks(t), 0) })
	// A helper can miss a change of kernel as it comes or goes.
	on(t, "shortcut", ispcbridge.Shortcut(newPool(t, 1)), func(t *testing.T) { assert.Greater(t, namedTasks(t), 0.75) })
}
