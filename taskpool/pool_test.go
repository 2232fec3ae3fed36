package taskpool_test

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func TestPoolsAreSizedFromGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for procs, threads := range map[int]int{1: 2, 2: 2, 5: 5} {
		runtime.GOMAXPROCS(procs)
		p := newPool(t, 0)
		assert.Equal(t, threads, p.Threads())
		assert.Equal(t, threads, taskapi.ThreadCount(p))
	}
}

func TestNewRefusesBadSizes(t *testing.T) {
	for _, workers := range []int{-1, 1 << 20} {
		_, err := taskpool.New(taskpool.Options{Workers: workers})
		assert.ErrorContains(t, err, "it must be from 1 to 4096")
	}
}

func TestCloseLosesNoTaskAndLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for round := range scaled(200) {
		p := newPool(t, 1+round%4)
		var ran atomic.Int64
		var all sync.WaitGroup
		for _, run := range forms {
			all.Go(func() {
				run(p, 10, func(w *worker, _ int) {
					runtime.Gosched()
					run(w, 10, func(*worker, int) { ran.Add(1) })
				})
			})
		}
		until(func() bool { return int(ran.Load()) >= round })
		all.Go(p.Close)
		p.Close()
		all.Wait()
		require.EqualValues(t, 100*len(forms), ran.Load())
	}
}

func TestFinishedTasksAreNotKeptAlive(t *testing.T) {
	inForms(t, func(t *testing.T, p *taskpool.Pool, run form) {
		var payloads []weak.Pointer[[64]int]
		payload := func() *[64]int {
			v := new([64]int)
			payloads = append(payloads, weak.Make(v))
			return v
		}
		captured, launched, argument := payload(), payload(), payload()
		run(p, 64, func(_ *worker, i int) {
			runtime.Gosched()
			captured[i]++
		})
		var h taskapi.Handle
		launch(p, &h, 64, func(i int) { launched[i]++ })
		p.Sync(h)
		taskpool.Fork(p, func(_ *worker, v *[64]int) *[64]int { return v }, argument, argument)
		value := payload()
		_ = catch(t, func() { run(p, 8, func(*worker, int) { panic(value) }) })

		folded, streamed, sorted := payload(), payload(), payload()
		keep := func(into, _ *[64]int) *[64]int { return into }
		taskpool.Fold(p, 64, func() *[64]int { return folded }, func(_ *worker, acc *[64]int, _, _ int) *[64]int {
			runtime.Gosched()
			return acc
		}, keep)
		for _, err := range taskpool.MapSeq(t.Context(), p, slices.Values(slices.Repeat([]*[64]int{streamed}, 2000)),
			func(_ context.Context, _ *worker, v *[64]int) (*[64]int, error) {
				runtime.Gosched()
				return v, nil
			}) {
			require.NoError(t, err)
		}
		taskpool.SortFunc(p, keys("random", 5000), func(a, b int64) int { return cmp.Compare(a, b) + sorted[0] })

		until(allBlocked) // a worker lets go of its last job before it sleeps
		runtime.GC()
		for i, p := range payloads {
			assert.Nil(t, p.Value(), "payload %d", i)
		}
	})
}

// stacks returns the stack of each goroutine that is running the pool's code.
func stacks() (found []string) {
	buf := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(buf[:runtime.Stack(buf, true)]), "\n\n") {
		if strings.Contains(stack, "taskpool.(*Worker)") {
			found = append(found, stack)
		}
	}
	return found
}

func allBlocked() bool {
	for _, stack := range stacks() {
		if !strings.Contains(stack, "[chan receive") {
			return false
		}
	}
	return true
}

func TestWorkersAndWaitersSleepWhileATaskDoes(t *testing.T) {
	p := newPool(t, 4)
	meet, wake := barrier(3), make(chan struct{})
	var caller sync.WaitGroup
	caller.Go(func() {
		taskpool.Join(p, func(*worker) { meet() }, func(*worker) {
			meet()
			<-wake
		})
	})
	meet()
	until(allBlocked)
	parks := p.Stats().Parks
	assert.GreaterOrEqual(t, parks, uint64(4), "three workers and the waiter")
	runtime.GC()
	assert.True(t, allBlocked())
	assert.Equal(t, parks, p.Stats().Parks)
	close(wake)
	caller.Wait()
}

func TestEightPoolsShareOneProcessorWithTheCollector(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var rounds [8]atomic.Int64
	var stop atomic.Bool
	var callers sync.WaitGroup
	for i := range rounds {
		p := newPool(t, 2)
		callers.Go(func() {
			for ; !stop.Load(); rounds[i].Add(1) {
				a, _ := taskpool.Fork(p, fib, 10, 10)
				assert.Equal(t, 55, a)
				runtime.Gosched()
			}
		})
	}
	for i := range rounds {
		runtime.GC()
		seen := rounds[i].Load()
		until(func() bool { return rounds[i].Load() > seen+10 })
	}
	stop.Store(true)
	callers.Wait()
}

func TestStatsCountTasksAndSteals(t *testing.T) {
	p := newPool(t, 1)
	meet := barrier(2)
	each(p, 2, func(*worker, int) { meet() })
	assert.EqualValues(t, 2, p.Stats().Tasks)
	assert.EqualValues(t, 1, p.Stats().Steals)
	forms["Group"](p, 5000, func(*worker, int) {})
	assert.EqualValues(t, 5002, p.Stats().Tasks)
}

func TestStartAndCloseAreLoggedOnce(t *testing.T) {
	var log bytes.Buffer
	p, err := taskpool.New(taskpool.Options{Workers: 2, Name: "render", Logger: zerolog.New(&log)})
	require.NoError(t, err)
	each(p, 3, func(*worker, int) {})
	p.Close()
	p.Close()
	assert.Regexp(t, `^{"level":"info","pool":"render","workers":2,"pinned":false,"message":"pool started"}
{"level":"info","pool":"render","tasks":3,"steals":\d+,"parks":\d+,"message":"pool closed"}
$`, log.String())
}

func TestAPoolWorksWhereTheClockStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		each(newPool(t, 3), 4, func(*worker, int) { time.Sleep(time.Hour) })
		assert.Equal(t, time.Hour, time.Since(start))
	})
}
