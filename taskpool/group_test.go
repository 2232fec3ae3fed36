package taskpool_test

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

func TestTasksAndOtherGoroutinesAddToAGroup(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		g, _ := taskpool.NewGroup(t.Context(), p)
		var ran atomic.Int64
		var adders sync.WaitGroup
		for range 50 {
			adders.Go(func() { spawnTree(g, 1000, func() { ran.Add(1) }) })
		}
		adders.Wait()
		require.NoError(t, g.Wait())
		assert.EqualValues(t, 50_000, ran.Load())
	})
}

func TestGoNeverRunsItsTaskInPlace(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	g, _ := taskpool.NewGroup(t.Context(), p)
	ran := 0
	for range 2000 {
		spawnTree(g, 1, func() { ran++ })
	}
	assert.Zero(t, ran)
	require.NoError(t, g.Wait())
	assert.Equal(t, 2000, ran)
}

func TestALimitedGroupRunsInPlaceWhatItCannotQueue(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	g, _ := taskpool.NewGroup(t.Context(), p)
	g.LimitBacklog(10)
	ran := 0
	for added := 1; added <= 200; added++ {
		spawnTree(g, 1, func() { ran++ })
		require.Equal(t, max(added-10, 0), ran)
	}
	require.NoError(t, g.Wait())
	assert.Equal(t, 200, ran)
	assert.PanicsWithValue(t, "taskpool: cannot limit a group's backlog to 0 tasks; the limit must be at least 1", func() { g.LimitBacklog(0) })
}

func TestTasksAddTasksToALimitedGroup(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, limit := range []int{1, 64} {
			g, _ := taskpool.NewGroup(t.Context(), p)
			g.LimitBacklog(limit)
			var ran atomic.Int64
			spawnTree(g, 20_000, func() { ran.Add(1) })
			require.NoError(t, g.Wait())
			assert.EqualValues(t, 20_000, ran.Load())
		}
	})
}

func TestALongChainDoesNotNestWithoutEndInALimitedGroup(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	g, _ := taskpool.NewGroup(t.Context(), p)
	g.LimitBacklog(1)
	var links, depth, deepest int
	var link func()
	link = func() {
		depth++
		if links, deepest = links+1, max(deepest, depth); links < 10_000 {
			spawnTree(g, 1, func() {}) // which fills the backlog
			spawnTree(g, 1, link)
		}
		depth--
	}
	spawnTree(g, 1, link)
	require.NoError(t, g.Wait())
	assert.Equal(t, 10_000, links)
	assert.LessOrEqual(t, deepest, 1+4096)
}

func TestATaskThatRanInPlaceFailsInWait(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	overflow := func(task func(*worker) error) *taskpool.Group {
		g, _ := taskpool.NewGroup(t.Context(), p)
		g.LimitBacklog(1)
		spawnTree(g, 1, func() { t.Error("the backlog ran after a failure") })
		g.Go(task)
		return g
	}
	assert.Same(t, errPlanted, overflow(func(*worker) error { return errPlanted }).Wait())
	g := overflow(func(*worker) error { panic(errPlanted) })
	assert.ErrorIs(t, catch(t, func() { _ = g.Wait() }), errPlanted)
}

func TestGroupsWaitInAnyOrderOnOneThread(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	taskpool.Run(p, func(w *worker) {
		var groups [3]*taskpool.Group
		var ran [3]int
		for i := range groups {
			groups[i], _ = taskpool.NewGroup(t.Context(), w)
			spawnTree(groups[i], 100, func() { ran[i]++ })
		}
		for _, i := range []int{0, 2, 1} {
			assert.Zero(t, ran[i])
			assert.NoError(t, groups[i].Wait())
			assert.Equal(t, 100, ran[i])
		}
	})
}

func TestAZeroGroupCanBeUsedAgainAndWaitedForByMany(t *testing.T) {
	var g taskpool.Group
	require.NoError(t, g.Wait())
	var ran atomic.Int64
	for round := range 20 {
		spawnTree(&g, 100, func() { ran.Add(1) })
		var waiters sync.WaitGroup
		for range 3 {
			waiters.Go(func() {
				assert.NoError(t, g.Wait())
				assert.EqualValues(t, 100*(round+1), ran.Load())
			})
		}
		waiters.Wait()
	}
}

// Threads that took turns at the same run of tasks would all write one counter
// for every task.
func TestThreadsTakeAGroupsTasksInRuns(t *testing.T) {
	p := newPool(t, 3)
	release := occupy(p)
	g, _ := taskpool.NewGroup(t.Context(), p)
	ranOn := make([]*worker, 20_000)
	for i := range ranOn {
		g.Go(func(w *worker) error {
			ranOn[i] = w
			runtime.Gosched()
			return nil
		})
	}
	release()
	require.NoError(t, g.Wait())
	assert.Less(t, len(slices.Compact(ranOn)), len(ranOn)/4)
}
