//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/ispcbridge/internal/kernels/plain"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// deep is a nesting at which a Shortcut runs launches in place.
const deep = 12

func checkGrid(t *testing.T, a, b, c, steps, depth int32) bool {
	visits := make([]kernels.Visit, a*b*c)
	kernels.Grid(visits, a, b, c, steps, depth)
	for i, got := range visits {
		x, y, z := taskapi.Grid{int(a), int(b), int(c)}.Point(i)
		want := kernels.Visit{Times: 1, Count: a * b * c, X: int32(x), Y: int32(y), Z: int32(z), Count0: a, Count1: b, Count2: c}
		if got != want {
			return assert.Equal(t, want, got, "task %d at depth %d", i, depth)
		}
	}
	return true
}

func countTasks(a, b, c int32) (tasks int64) {
	counts := make([]int64, 16*ispcbridge.ThreadCount())
	kernels.Count(counts, a, b, c)
	for _, n := range counts {
		tasks += n
	}
	return tasks
}

func TestEachPointOfTheGridRunsOnce(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, g := range [][3]int32{{1, 1, 1}, {2, 1, 1}, {1, 7, 1}, {1, 1, 5}, {3, 4, 5}, {1000, 1, 1}, {17, 31, 3}} {
			for _, depth := range []int32{0, 1, deep} {
				checkGrid(t, g[0], g[1], g[2], 0, depth)
			}
		}
	})
}

// Launches around a microsecond long race their helpers.
func TestLaunchesOfEveryLengthRunOnce(t *testing.T) {
	for _, callers := range []int{1, 3} {
		concurrently(callers, func(i int) {
			r := rand.New(rand.NewPCG(1, uint64(i)))
			for range 20000 / callers {
				if !checkGrid(t, 1+r.Int32N(6), 1+r.Int32N(3), 1+r.Int32N(2), r.Int32N(1<<r.IntN(8)), 0) {
					return
				}
			}
		})
	}
}

func TestCountsBelowOneLaunchNothing(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, g := range [][3]int32{{0, 1, 1}, {4, 4, 0}, {-1, 1, 1}, {-2, -3, 1}, {1 << 30, 1 << 30, 0}} {
			assert.Zero(t, countTasks(g[0], g[1], g[2]), "counts %v", g)
		}
		visits := make([]kernels.Visit, 6)
		kernels.Grid(visits, -2, -3, 1, 0, deep)
		assert.Equal(t, make([]kernels.Visit, 6), visits)
	})
}

func peakMemory(t *testing.T) int64 {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Maxrss << 10
}

func TestHugeLaunchTakesConstantMemory(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		before := peakMemory(t)
		assert.EqualValues(t, 30_000_000, countTasks(30_000, 100, 10))
		assert.Less(t, peakMemory(t)-before, int64(16<<20))
	})
}

func TestParametersOutgrowTheFirstBlock(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		const n = 3000
		assert.EqualValues(t, 2*n*(n-1), kernels.SumLaunches(n, 1))
	})
}

// With no worker to take them, launches pile up until the loop runs its own.
func TestLoopOfLaunchesKeepsItsBacklogShort(t *testing.T) {
	pool := newPool(t, 1)
	pool.Close()
	install(t, ispcbridge.Shortcut(pool))
	assert.EqualValues(t, 2*1000*999*3, kernels.SumLaunches(1000, 3))
	assert.InDelta(t, 150, pool.Stats().Tasks, 149)
}

func TestShortcutRunsDeepLaunchesInPlace(t *testing.T) {
	pool := newPool(t, 1)
	pool.Close()
	install(t, ispcbridge.Shortcut(pool))
	assert.EqualValues(t, 6765, kernels.Fib(20)) // 21,891 tasks
	assert.InDelta(t, 50, pool.Stats().Tasks, 49)
}

// A worker that has been woken counts as idle until it gets a processor. This one never does.
func TestIdleWorkerThatNeverComesIsOfferedFewLaunches(t *testing.T) {
	helpers := func(idle int32, kernel func()) uint64 {
		pool := newPool(t, int(max(idle, 1)))
		pool.Close()
		pool.IdleWord().Add(idle)
		ispcbridge.With(ispcbridge.Shortcut(pool), kernel)
		return pool.Stats().Tasks
	}
	singles := func() { assert.EqualValues(t, 6765, kernels.Fib(20)) } // 21,891 tasks
	pairs := func() { checkIndices(t, 2, 11) }                         // 8,190
	assert.Less(t, helpers(1, singles), uint64(100))
	assert.Less(t, helpers(1, pairs), uint64(150))
	assert.Less(t, helpers(15, singles), uint64(1000)) // the first 256 are for any thread that is busy now
	assert.Greater(t, helpers(1, singles), helpers(0, singles), "an idle worker is offered some deep launches")
}

func TestParameterMemoryIsReturned(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector's own memory would hide a leak")
	}
	for name, s := range map[string]taskapi.TaskSystem{"from C": nil, "from the system": taskapi.Serial{}} {
		on(t, name, s, func(t *testing.T) {
			before := peakMemory(t)
			for range 1000 { // each has a quarter of a megabyte or more
				kernels.SumLaunches(1500, 0)
			}
			assert.Less(t, peakMemory(t)-before, int64(100<<20))
		})
	}
}

func TestParametersAreAlignedForAnyRegister(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, align := range []int{1, 16, 32, 64, 256} {
			for _, size := range []int{0, 4, 100, 5000, 3 << 20} {
				block := plain.Allocate(size, align)
				assert.NotZero(t, block)
				assert.Zero(t, block%uintptr(max(align, 64)), "size %d, alignment %d", size, align)
			}
		}
	})
}

func TestRecursiveLaunches(t *testing.T) {
	onAllSystems(t, func(t *testing.T) { assert.EqualValues(t, 610, kernels.Fib(15)) })

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	assert.EqualValues(t, 6765, kernels.Fib(20))
}

func needUsualStack(t *testing.T) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_STACK, &limit))
	if limit.Cur < 8<<20 || limit.Cur > 16<<20 { // with no limit, threads get a small stack
		t.Skip("needs the usual C stack of 8 MiB")
	}
}

func TestLaunchesNestTwoThousandDeep(t *testing.T) {
	needUsualStack(t)
	for name, s := range map[string]taskapi.TaskSystem{"default": nil, "serial": taskapi.Serial{}} {
		on(t, name, s, func(t *testing.T) { checkGrid(t, 2, 1, 1, 0, 2000) })
	}
}

// gather makes launches of n tasks each, of which quorum must run side by side.
func gather(t *testing.T, launches, n, quorum int32) {
	t.Helper()
	require.True(t, kernels.Gather(launches, n, quorum), "%d launches of %d tasks never had %d threads", launches, n, quorum)
}

func TestLaunchSpreadsOverAllThreads(t *testing.T) {
	onParallelSystems(t, func(t *testing.T) {
		threads := int32(ispcbridge.ThreadCount())
		gather(t, 1, 8, 2)
		gather(t, 1, threads, threads)
		gather(t, threads, 1, threads)
	})
}

func TestLongLaunchSpreadsAfterShortOnes(t *testing.T) {
	for range 30 {
		for range 2000 {
			kernels.Gather(1, 2, 0)
		}
		gather(t, 1, 2, 2)
	}
}

// Each launch has a new team, since a helper that is late for one launch may begin the next anywhere.
func TestEachThreadBeginsAtItsOwnHome(t *testing.T) {
	system := ispcbridge.Shortcut(newPool(t, 3))
	for range 50 {
		firsts := make([]int32, 4)
		ispcbridge.With(system, func() { kernels.FirstTasks(firsts, 402) })
		require.Equal(t, []int32{0, 101, 202, 302}, firsts)
	}
}

func TestThreadsEnterCOnceForALaunch(t *testing.T) {
	install(t, ispcbridge.Shortcut(newPool(t, 3)))
	firsts := make([]int32, 4)
	before := runtime.NumCgoCall()
	kernels.FirstTasks(firsts, 3_000_000)
	assert.Less(t, runtime.NumCgoCall()-before, int64(12))
}

// Helpers must not stay in C for as long as launches keep coming.
func TestPoolClosesDuringLaunches(t *testing.T) {
	pool := newPool(t, 1)
	install(t, ispcbridge.Shortcut(pool))
	var closed atomic.Bool
	var closer sync.WaitGroup
	gather(t, 1, 2, 2)
	closer.Go(func() { pool.Close(); closed.Store(true) })
	for launches := 0; !closed.Load(); launches++ {
		require.Less(t, launches, 2_000_000, "Close is still waiting for its worker")
		require.True(t, checkGrid(t, 8, 1, 1, 1000, 0))
	}
	closer.Wait()
}

// The group's second launch, and a loop on the pool, both need the helper that is standing by.
func TestHelpersLeaveForOtherWork(t *testing.T) {
	pool := newPool(t, 1)
	install(t, ispcbridge.Shortcut(pool))
	for range 100 {
		gather(t, 1, 2, 2)
		gather(t, 2, 1, 2)
		gather(t, 1, 2, 2)
		var both sync.WaitGroup
		both.Add(2)
		taskpool.ForCapped(pool, 2, 1, func(*taskpool.Worker, int, int) { both.Done(); both.Wait() })
	}
}

func TestTaskStartsBeforeSync(t *testing.T) {
	onParallelSystems(t, func(t *testing.T) {
		for range 100 {
			require.True(t, kernels.MeetLauncher())
		}
	})
}

func TestSyncDoesNotWaitForOtherCallers(t *testing.T) {
	onParallelSystems(t, func(t *testing.T) {
		var gate int32
		var other sync.WaitGroup
		other.Go(func() { kernels.Hold(&gate) })
		await(&gate, 1)
		assert.EqualValues(t, 144, kernels.Fib(12))
		assert.EqualValues(t, 1000, countTasks(1000, 1, 1))
		atomic.AddInt32(&gate, 1)
		other.Wait()
	})
}

func TestNoTaskOutlivesItsCall(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, launches := range []int32{1, 3} {
			var done int32
			kernels.Forget(&done, launches)
			assert.Equal(t, 4*launches, atomic.LoadInt32(&done))
			for _, depth := range []int32{0, deep} {
				assert.Equal(t, 4*launches, kernels.ForgetInTask(new(int32), launches, depth))
			}
		}
	})
}

func TestUnsyncedCalleeLeavesItsCallersParametersAlone(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for i := range int32(200) {
			var done int32
			kernels.ForgetInCallee(&done, i%2, 1)
			require.Equal(t, 4+i%2, done)
		}
	})
}

// A helper must not wait for the clock, which stands still in a bubble.
func TestLaunchSpreadsUnderSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ispcbridge.With(ispcbridge.Shortcut(newPool(t, 1)), func() {
			for range 200 {
				gather(t, 1, 2, 2)
			}
		})
	})
}

func TestDefaultSystemWorksInAndOutOfBubbles(t *testing.T) {
	if !isChild() { // where the default pool has yet to start
		out, err := runChild(t)
		require.NoError(t, err, out)
		return
	}
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			concurrently(4, func(int) { checkGrid(t, 4, 2, 1, 20_000, 2) })
			ispcbridge.With(taskapi.Serial{}, func() { checkGrid(t, 4, 2, 1, 0, 2) })
		})
		concurrently(4, func(int) { checkGrid(t, 4, 2, 1, 20_000, 2) })
	}
}

func TestPlainCgoCallsWork(t *testing.T) {
	onAllSystems(t, func(t *testing.T) { assert.Equal(t, 24, plain.LaunchTwice(3, 4)) })
}

func TestCallsAllocateNothing(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector makes sync.Pool drop values")
	}
	values := make([]float32, 1<<16)
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		kernels.CopyFirst(values, values[4:], 2, 2)
		kernels.Scale(values, 8, 1)
		kernels.Scale(values, 1<<16, 1)
		kernels.Fib(8)
	}))
}
