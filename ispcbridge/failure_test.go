//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/ispcbridge/internal/kernels/plain"
	"example.com/weft.git/taskapi"
)

func failureOf(t *testing.T, f func()) (failure *taskapi.PanicError) {
	defer func() {
		value := recover()
		require.IsType(t, failure, value)
		failure = value.(*taskapi.PanicError)
	}()
	f()
	return nil
}

// checkRecovered fails if a failure has left any index leased.
func checkRecovered(t *testing.T) {
	ispcbridge.With(taskapi.NewGoroutines(4), func() {
		firsts := []int32{-1, -1, -1, -1}
		kernels.FirstTasks(firsts, 4)
		assert.NotContains(t, firsts, int32(-1))
	})
	assert.EqualValues(t, 55, kernels.Fib(10))
}

func TestOverflowingCountPanicsInGo(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, g := range [][3]int32{{65536, 65536, 1}, {1 << 30, 1, 2}, {1 << 30, 1 << 30, 16}} {
			assert.ErrorIs(t, failureOf(t, func() { countTasks(g[0], g[1], g[2]) }), taskapi.ErrTooManyTasks)
		}
		checkRecovered(t)
	})
}

func TestFailureDrainsTasksAndStopsTheKernel(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, c := range []struct{ tasks, depth int32 }{{1, 1}, {1, deep}, {40, 2}, {100_000_000, 1}} {
			var trail kernels.Trail
			failure := failureOf(t, func() { kernels.Overflow(&trail, c.tasks, c.depth) })
			assert.ErrorIs(t, failure, taskapi.ErrTooManyTasks)
			assert.Equal(t, trail.Started, trail.Finished)
			assert.Zero(t, trail.Continued)
		}
		checkRecovered(t)
	})
}

// The first launch would last for hours.
func TestFailureDropsTasksThatHaveNotStarted(t *testing.T) {
	install(t, nil)
	assert.ErrorIs(t, failureOf(t, func() { kernels.HogThenOverflow(new(int32), 1<<30) }), taskapi.ErrTooManyTasks)
}

func TestEndlessNestingPanicsInGo(t *testing.T) {
	needUsualStack(t)
	closed := newPool(t, 1)
	closed.Close()
	for name, s := range map[string]taskapi.TaskSystem{
		"default": nil, "pool": newPool(t, 2), "serial": taskapi.Serial{}, "closed": ispcbridge.Shortcut(closed),
	} {
		on(t, name, s, func(t *testing.T) {
			for _, launches := range []int32{1, 2} {
				assert.ErrorIs(t, failureOf(t, func() { kernels.Descend(launches) }), ispcbridge.ErrTooDeep)
			}
			checkRecovered(t)
		})
	}
}

// failAt returns a system that calls fail at its nth call of a method.
func failAt(inner taskapi.TaskSystem, method string, n int64, fail func()) *spy {
	var calls atomic.Int64
	return &spy{TaskSystem: inner, before: func(called string) {
		if called == method && calls.Add(1) == n {
			fail()
		}
	}}
}

func eachFailurePoint(t *testing.T, test func(inner taskapi.TaskSystem, method string, n int64)) {
	for _, inner := range []taskapi.TaskSystem{taskapi.Serial{}, taskapi.NewGoroutines(3), newPool(t, 2)} {
		for _, method := range []string{"Alloc", "Launch", "Sync"} {
			for _, n := range []int64{1, 2, 3, 10, 30} {
				test(inner, method, n)
			}
		}
	}
	checkRecovered(t)
}

func TestSystemPanicReachesTheCaller(t *testing.T) {
	errBroken := errors.New("broken")
	eachFailurePoint(t, func(inner taskapi.TaskSystem, method string, n int64) {
		ispcbridge.With(failAt(inner, method, n, func() { panic(errBroken) }), func() {
			failure := failureOf(t, func() { kernels.Fib(10) })
			assert.Equal(t, errBroken, failure.Value)
			assert.Contains(t, string(failure.Stack), "(*spy)."+method)
			assert.EqualValues(t, 55, kernels.Fib(10))
		})
	})
}

func TestSystemMayCallGoexit(t *testing.T) {
	eachFailurePoint(t, func(inner taskapi.TaskSystem, method string, n int64) {
		concurrently(1, func(int) {
			defer func() {
				if value := recover(); value != nil { // it was another goroutine that ended
					assert.ErrorIs(t, value.(error), taskapi.ErrGoexit)
				}
			}()
			ispcbridge.With(failAt(inner, method, n, runtime.Goexit), func() { kernels.Fib(10) })
			t.Errorf("the kernel returned after Goexit in %s %d of %T", method, n, inner)
		})
	})
}

// A stack takes some tens of KiB to record, and longer the deeper it is.
func TestGoexitRecordsOneStackHoweverDeepItIs(t *testing.T) {
	const depth = 300
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	concurrently(1, func(int) {
		ispcbridge.With(failAt(taskapi.Serial{}, "Launch", depth, runtime.Goexit), func() { kernels.Descend(1) })
	})
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(depth*4<<10))
}

func TestGoexitEndsGroupsEvenIfItPanics(t *testing.T) {
	s := failAt(taskapi.Serial{}, "Launch", 2, func() {
		defer func() { panic("on the way out") }()
		runtime.Goexit()
	})
	concurrently(1, func(int) { ispcbridge.With(s, func() { kernels.Fib(2) }) })
	assert.EqualValues(t, 2, s.syncs.Load())
}

type misaligning struct{ taskapi.Serial }

func (s misaligning) Alloc(h *taskapi.Handle, size, align int) []byte {
	return s.Serial.Alloc(h, size+1, align)[1:]
}

type overrunning struct{ taskapi.Serial }

func (s overrunning) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, a, b, c int) {
	s.Serial.Launch(h, f, data, a+1, b, c)
}

func TestBrokenSystemIsNamed(t *testing.T) {
	for s, want := range map[taskapi.TaskSystem]string{
		misaligning{}: "misaligning.Alloc returned",
		overrunning{}: "overrunning made a batch of tasks [0, 2) of 1",
	} {
		ispcbridge.With(s, func() { assert.ErrorContains(t, failureOf(t, func() { kernels.Fib(1) }), want) })
	}
}

func TestFailedAssertShowsThroughAPipe(t *testing.T) {
	assert.Contains(t, crash(t, func() { kernels.ExpectAnswer(41) }), "Assertion failed: answer == 42")
}

func TestFailureWithoutAWrapperEndsTheProcess(t *testing.T) {
	assert.Contains(t, crash(t, func() { plain.LaunchTwice(65536, 65536) }), "too many tasks")
}

func TestFailureWithoutAWrapperInsideATaskEndsTheProcess(t *testing.T) {
	assert.Contains(t, crash(t, func() {
		kernels.Callback = func() { plain.LaunchTwice(65536, 65536) }
		kernels.CallBack(1)
	}), "too many tasks")
}
