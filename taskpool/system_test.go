package taskpool_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskapi/tasktest"
	"example.com/weft.git/taskpool"
)

func TestPoolIsATaskSystem(t *testing.T) {
	for _, workers := range []int{1, 2, 32} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) { tasktest.Run(t, newPool(t, workers)) })
	}
	t.Run("default", func(t *testing.T) { tasktest.Run(t, taskpool.Default()) })
	t.Run("closed", func(t *testing.T) {
		p := newPool(t, 2)
		p.Close()
		tasktest.Run(t, p)
	})
}

func launch(p *taskpool.Pool, h *taskapi.Handle, n int, task func(i int)) {
	p.Launch(h, func(b taskapi.Batch) {
		for i := b.Begin; i < b.End; i++ {
			task(i)
		}
	}, nil, n, 1, 1)
}

func TestLaunchAllocatesNothing(t *testing.T) {
	p := newPool(t, 1)
	p.Close() // how deep a thief's launches go would vary
	var outer, inner taskapi.Handle
	nest := func(b taskapi.Batch) {
		inner = b.Nested()
		p.Launch(&inner, func(taskapi.Batch) {}, p.Alloc(&inner, 64, 32), 100, 1, 1)
		p.Sync(inner)
	}
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		outer = taskapi.Handle{}
		p.Launch(&outer, nest, p.Alloc(&outer, 64, 32), 8, 1, 1)
		p.Launch(&outer, nest, nil, 1, 1, 1)
		p.Sync(outer)
	}))
}

func TestALaunchThatNobodyStealsFromTakesFewBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where no batch takes any time
		p := newPool(t, 1)
		p.Close()
		for n, most := range map[int]int{64: 6, 4096: 8} {
			var h taskapi.Handle
			batches := 0
			p.Launch(&h, func(taskapi.Batch) { batches++ }, nil, n, 1, 1)
			p.Sync(h)
			assert.LessOrEqual(t, batches, most)
		}
	})
}

func TestTheLargestLaunchCoversItsGrid(t *testing.T) {
	p := newPool(t, 2)
	var h taskapi.Handle
	var tasks atomic.Int64
	p.Launch(&h, func(b taskapi.Batch) { tasks.Add(int64(b.End - b.Begin)) }, nil, taskapi.MaxTasks, 1, 1)
	p.Sync(h)
	assert.EqualValues(t, taskapi.MaxTasks, tasks.Load())
}

func TestGroupsSyncInAnyOrderOnOneThread(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	handles, ran := make([]taskapi.Handle, 300), make([]int, 300)
	for range 3 {
		for g := range handles {
			launch(p, &handles[g], 2, func(int) { ran[g]++ })
		}
	}
	for _, g := range rand.New(rand.NewPCG(1, 2)).Perm(len(handles)) {
		assert.Zero(t, ran[g], "another group's waiter ran these tasks")
		p.Sync(handles[g])
		assert.Equal(t, 6, ran[g])
	}
}

func TestIdleWordSaysWhetherAnyoneWantsWork(t *testing.T) {
	p := newPool(t, 3)
	word := p.IdleWord()
	var pinner runtime.Pinner
	pinner.Pin(word)
	defer pinner.Unpin()

	until(func() bool { return word.Load() == 3 })
	release := occupy(p)
	assert.Zero(t, word.Load())
	release()
	until(func() bool { return word.Load() == 3 })
}

func TestQueueingWorkClearsTheStandbyWord(t *testing.T) {
	p := newPool(t, 1)
	word := p.StandbyWord()
	word.Store(1)
	var h taskapi.Handle
	p.Alloc(&h, 8, 8)
	assert.EqualValues(t, 1, word.Load())
	launch(p, &h, 1, func(int) {})
	assert.Zero(t, word.Load())
	p.Sync(h)

	word.Store(1)
	taskpool.For(p, 100, func(*taskpool.Worker, int, int) {})
	assert.Zero(t, word.Load())
}

// The caller parks on a channel of its guest, which the first bubble made it create.
func TestAPoolOutlivesABubble(t *testing.T) {
	p := newPool(t, 1)
	parkCaller := func() {
		var h taskapi.Handle
		var started atomic.Bool
		launch(p, &h, 1, func(int) {
			parks := p.Stats().Parks
			started.Store(true)
			until(func() bool { return p.Stats().Parks > parks })
		})
		for !started.Load() {
			runtime.Gosched()
		}
		p.Sync(h)
	}
	for range 3 {
		synctest.Test(t, func(*testing.T) { parkCaller() })
		parkCaller()
	}
}

func TestAStaleOrForeignHandleIsRefused(t *testing.T) {
	const message = "taskpool: the handle is another system's, or has been synced; start with an empty one"
	p := newPool(t, 1)
	var stale, foreign taskapi.Handle
	p.Alloc(&stale, 8, 8)
	p.Sync(stale)
	taskapi.Serial{}.Alloc(&foreign, 8, 8)
	for _, h := range []taskapi.Handle{stale, foreign} {
		assert.PanicsWithValue(t, message, func() { p.Sync(h) })
		assert.PanicsWithValue(t, message, func() { launch(p, &h, 1, func(int) {}) })
	}
}

func TestAnOutermostHandleCanChangeGoroutines(t *testing.T) {
	p := newPool(t, 2)
	var h taskapi.Handle
	var ran atomic.Int32
	for range 10 {
		var launcher sync.WaitGroup
		launcher.Go(func() { launch(p, &h, 100, func(int) { ran.Add(1) }) })
		launcher.Wait()
	}
	p.Sync(h)
	assert.EqualValues(t, 1000, ran.Load())
}
