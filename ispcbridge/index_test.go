//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// seats is shared by every call, as a global array in ISPC would be.
var seats = make([]int32, 4096)

func checkIndices(t *testing.T, fan, depth int32) {
	assert.Zero(t, kernels.Clashes(seats, int32(ispcbridge.ThreadCount()), fan, depth))
}

func TestThreadIndicesAreExclusive(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		concurrently(16, func(int) {
			for range 3 {
				checkIndices(t, 50, 0)
				checkIndices(t, 3, 3)
			}
		})
	})
}

func TestThreadIndicesAreExclusiveAcrossSystems(t *testing.T) {
	systems := []taskapi.TaskSystem{nil, taskapi.Serial{}, taskapi.NewGoroutines(5), ispcbridge.Shortcut(newPool(t, 2))}
	concurrently(2*len(systems), func(i int) {
		ispcbridge.With(systems[i/2], func() {
			for range 10 {
				checkIndices(t, 3, 3)
			}
		})
	})
}

func TestKernelsRunOnEveryWorkerAtOnce(t *testing.T) {
	pool := newPool(t, 3)
	install(t, ispcbridge.Shortcut(pool))
	var started sync.WaitGroup
	started.Add(pool.Threads())
	group, _ := taskpool.NewGroup(t.Context(), pool)
	for range pool.Threads() {
		group.Go(func(*taskpool.Worker) error {
			started.Done()
			started.Wait()
			for range 10 {
				checkIndices(t, 3, 3)
			}
			return nil
		})
	}
	assert.NoError(t, group.Wait())
}

func TestTasksMayCallKernelsThroughGo(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		var calls atomic.Int32
		kernels.Callback = func() {
			checkIndices(t, 2, 2)
			ispcbridge.With(taskapi.Serial{}, func() { checkIndices(t, 2, 1) })
			calls.Add(1)
		}
		kernels.CallBack(8)
		assert.EqualValues(t, 8, calls.Load())
	})
}

// The hog has the only index, in one batch that would last for many minutes.
func TestBusyCallerDoesNotStarveAnother(t *testing.T) {
	install(t, taskapi.Serial{})
	var gate int32
	var hog sync.WaitGroup
	hog.Go(func() { kernels.Hog(&gate, 20_000_000) })
	await(&gate, 1)
	assert.EqualValues(t, 3, countTasks(3, 1, 1))
	atomic.StoreInt32(&gate, 2)
	hog.Wait()
}

// A goroutine that waits inside C holds a thread, and Go allows 10,000.
func TestMoreCallersThanThreads(t *testing.T) {
	t.Run("installed", func(t *testing.T) { checkManyCallers(t, func(f func()) { f() }) })
	t.Run("chosen", func(t *testing.T) { checkManyCallers(t, func(f func()) { ispcbridge.With(taskapi.Serial{}, f) }) })
}

func checkManyCallers(t *testing.T, call func(func())) {
	install(t, taskapi.Serial{})
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()

	var gate int32
	var arrived, callers sync.WaitGroup
	callers.Go(func() { kernels.Hold(&gate) })
	await(&gate, 1)
	for range 3000 {
		arrived.Add(1)
		callers.Go(func() {
			arrived.Done()
			call(func() { checkIndices(t, 2, 0) })
		})
	}
	arrived.Wait()
	atomic.AddInt32(&gate, 1)
	callers.Wait()
	assert.Less(t, threads.Count()-before, 1000)
}
