//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"bytes"
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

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

func TestScratchSurvivesACallback(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		kernels.Callback = runtime.Gosched
		concurrently(8, func(int) { assert.Zero(t, kernels.CallBackSeated(seats, 50)) })
	})
}

// finishes fails the test if f is deadlocked.
func finishes(t *testing.T, f func()) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	select {
	case <-done:
	case <-time.After(30 * time.Second):
		t.Fatal("deadlock")
	}
}

// The outer kernel ignores threadIndex, so it keeps no index that the inner one could need.
func TestCallbackMayWaitForAKernelOnAnotherGoroutine(t *testing.T) {
	var mu sync.Mutex
	waits := map[string]func(kernel func()){
		"goroutine": func(kernel func()) { concurrently(1, func(int) { kernel() }) },
		"loop": func(kernel func()) {
			taskpool.Each(nil, make([]int, 8), func(*taskpool.Worker, int, *int) { kernel() })
		},
		"lock": func(kernel func()) { mu.Lock(); defer mu.Unlock(); kernel() },
	}
	onAllSystems(t, func(t *testing.T) {
		for name, wait := range waits {
			for _, inner := range []func(){
				func() { checkGrid(t, 4, 2, 1, 50, 2) },
				func() { checkIndices(t, 2, 2) },
			} {
				t.Log(name)
				kernels.Callback = func() { wait(inner) }
				finishes(t, func() {
					for range 10 {
						concurrently(2, func(int) { kernels.CallBack(16) })
					}
				})
			}
		}
	})
}

// holdEveryIndex installs s, and keeps all its indices in callbacks until the result is called.
func holdEveryIndex(t *testing.T, s taskapi.TaskSystem) (release func()) {
	install(t, s)
	held, released := make(chan struct{}), make(chan struct{})
	kernels.Callback = func() { held <- struct{}{}; <-released }
	var holders sync.WaitGroup
	for range ispcbridge.ThreadCount() {
		holders.Go(func() { kernels.CallBackSeated(make([]int32, ispcbridge.ThreadCount()), 1) })
		<-held
	}
	release = sync.OnceFunc(func() { close(released); holders.Wait() })
	t.Cleanup(release)
	return release
}

func TestKernelThatIgnoresItsIndexWaitsForNone(t *testing.T) {
	holdEveryIndex(t, taskapi.Serial{})
	finishes(t, func() { assert.EqualValues(t, 55, kernels.Fib(10)) })
}

// With 80 callers, some wait for the index and the rest are held back.
func TestContextEndsTheWaitForAnIndex(t *testing.T) {
	release := holdEveryIndex(t, taskapi.Serial{})
	ctx, cancel := context.WithCancelCause(t.Context())
	var callers sync.WaitGroup
	for i := range 80 {
		callers.Go(func() { assert.Equal(t, errEnough, ispcbridge.WithContext(ctx, func() { countTasks(4, 1, 1) })) })
		awaitWaiters(t, i+1)
	}
	cancel(errEnough)
	finishes(t, callers.Wait)
	release()
	finishes(t, func() { checkIndices(t, 2, 2) })
}

// awaitWaiters waits until n goroutines are waiting for an index, or are held back.
func awaitWaiters(t *testing.T, n int) {
	stacks := make([]byte, 4<<20)
	finishes(t, func() {
		for waiters := 0; waiters < n; runtime.Gosched() {
			all := stacks[:runtime.Stack(stacks, true)]
			waiters = bytes.Count(all, []byte("shim.weftAwaitIndex(")) + bytes.Count(all, []byte("shim.(*gate).holdBack("))
		}
	})
}

func TestClockOfABubbleMovesWithMoreCallersThanThreads(t *testing.T) {
	kernels.Callback = func() { time.Sleep(time.Hour) }
	finishes(t, func() {
		synctest.Test(t, func(t *testing.T) {
			for _, s := range []taskapi.TaskSystem{taskapi.Serial{}, newPool(t, 1), ispcbridge.Shortcut(newPool(t, 1))} {
				concurrently(5, func(int) { ispcbridge.With(s, func() { kernels.CallBack(3) }) })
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
	hog.Go(func() { kernels.HogSeated(&gate, make([]int32, 1), 20_000_000) })
	await(&gate, 1)
	defer hog.Wait()
	defer atomic.StoreInt32(&gate, 2)
	finishes(t, func() { assert.EqualValues(t, 3, countTasks(3, 1, 1)) })
}

// blocking is a system whose Launch waits until open is closed.
type blocking struct {
	taskapi.Serial
	open chan struct{}
}

func (s blocking) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, a, b, c int) {
	<-s.open
	s.Serial.Launch(h, f, data, a, b, c)
}

// A goroutine that waits inside C holds a thread, and Go allows 10,000. So does one that waits
// for a lock under WithContext, which is why these calls do not touch t.
func TestMoreCallersThanThreads(t *testing.T) {
	count := func() { countTasks(2, 1, 1) }
	ctx := t.Context()
	for name, call := range map[string]func(func()){
		"installed": func(f func()) { f() },
		"chosen":    func(f func()) { _ = ispcbridge.WithContext(ctx, f) },
	} {
		t.Run(name+"/for an index", func(t *testing.T) {
			checkManyCallers(t, holdEveryIndex(t, taskapi.Serial{}), func() { call(count) })
		})
		t.Run(name+"/in the system", func(t *testing.T) {
			s := blocking{open: make(chan struct{})}
			install(t, s)
			checkManyCallers(t, func() { close(s.open) }, func() { call(func() { kernels.Fib(2) }) })
		})
	}
	t.Run("cancelled together", func(t *testing.T) {
		holdEveryIndex(t, taskapi.Serial{})
		ctx, cancel := context.WithCancel(ctx)
		checkManyCallers(t, cancel, func() { _ = ispcbridge.WithContext(ctx, count) })
	})
	s := ispcbridge.Shortcut(newPool(t, 1))
	t.Run("on teams of their own", func(t *testing.T) {
		checkManyCallers(t, holdEveryIndex(t, s), func() { ispcbridge.With(s, count) })
	})
	t.Run("after an empty launch", func(t *testing.T) {
		checkManyCallers(t, holdEveryIndex(t, s), func() { kernels.CountInCallee(make([]int64, 16*ispcbridge.ThreadCount()), 0) })
	})
	t.Run("far ahead of the workers", func(t *testing.T) {
		checkManyCallers(t, holdEveryIndex(t, s), func() { kernels.CountLaunches(make([]int64, 16*ispcbridge.ThreadCount()), 40) })
	})
}

// failsOnce panics in its first launch.
type failsOnce struct {
	taskapi.Serial
	failed *bool
}

func (s failsOnce) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, x, y, z int) {
	if !*s.failed {
		*s.failed = true
		panic("once")
	}
	s.Serial.Launch(h, f, data, x, y, z)
}

func TestThreadCountAsksAgainAfterAFailure(t *testing.T) {
	install(t, failsOnce{failed: new(bool)})
	func() {
		defer func() { assert.IsType(t, &taskapi.PanicError{}, recover()) }()
		ispcbridge.ThreadCount()
	}()
	assert.Equal(t, 1, ispcbridge.ThreadCount())
}

// slowContext makes those who register with it wait until open is closed, as a contended one would.
type slowContext struct {
	context.Context
	open, done chan struct{}
}

func (c slowContext) Done() <-chan struct{} { return c.done }

func (c slowContext) AfterFunc(func()) (stop func() bool) {
	<-c.open
	return func() bool { return true }
}

func TestWaitingForAContextsLockKeepsNoThread(t *testing.T) {
	ctx := slowContext{context.Background(), make(chan struct{}), make(chan struct{})}
	checkManyCallers(t, func() { close(ctx.open) }, func() { _ = ispcbridge.WithContext(ctx, func() {}) })
}

func checkManyCallers(t *testing.T, release, call func()) {
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()

	var arrived, callers sync.WaitGroup
	for range 3000 {
		arrived.Add(1)
		callers.Go(func() {
			arrived.Done()
			call()
		})
	}
	arrived.Wait()
	release()
	finishes(t, callers.Wait)
	assert.Less(t, threads.Count()-before, 1000)
}

// There are more of them than may be in the task system at once.
func TestCallbacksMayWaitForCallsYetToBegin(t *testing.T) {
	install(t, taskapi.Serial{})
	callers := 200 + runtime.NumCPU()
	var arrived sync.WaitGroup
	arrived.Add(callers)
	kernels.Callback = func() { arrived.Done(); arrived.Wait() }
	finishes(t, func() { concurrently(callers, func(int) { kernels.CallBack(1) }) })
}

// The calls inside may be waiting for the callback's thread.
func TestKernelThatACallbackCallsIsNotHeldBack(t *testing.T) {
	install(t, taskapi.Serial{})
	callers := 100 + runtime.NumCPU()
	var chosen, launching, returned sync.WaitGroup
	chosen.Add(callers)
	launching.Add(callers)
	open := make(chan struct{})
	s := &spy{TaskSystem: taskapi.Serial{}, before: func(method string) {
		if method == "Launch" {
			launching.Done()
			<-open
		}
	}}
	defer returned.Wait()
	defer close(open)
	kernels.Callback = func() {
		for range callers {
			returned.Go(func() { ispcbridge.With(s, func() { chosen.Done(); chosen.Wait(); kernels.Fib(1) }) })
		}
		launching.Wait()
		assert.EqualValues(t, 55, kernels.Fib(10))
	}
	finishes(t, func() { kernels.CallBack(1) })
}
