package taskapi_test

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskapi/tasktest"
)

func TestSerialConforms(t *testing.T) { tasktest.Run(t, taskapi.Serial{}) }

func TestGoroutinesConform(t *testing.T) {
	for _, threads := range []int{0, 1, 2, 17} {
		t.Run(fmt.Sprint(threads), func(t *testing.T) { tasktest.Run(t, taskapi.NewGoroutines(threads)) })
	}
}

func TestGoroutinesUseEveryThread(t *testing.T) {
	const threads = 8
	s := taskapi.NewGoroutines(threads)
	var arrived sync.WaitGroup
	arrived.Add(threads)
	indices := make([]int, threads)
	var h taskapi.Handle
	s.Launch(&h, func(b taskapi.Batch) {
		indices[b.Begin] = b.ThreadIndex
		arrived.Done()
		arrived.Wait()
	}, nil, threads, 1, 1)
	s.Sync(h)
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6, 7}, indices)
}

func TestGoexitOnAHelperReachesSyncWithItsStack(t *testing.T) {
	s := taskapi.NewGoroutines(2)
	started := make(chan struct{})
	var h taskapi.Handle
	s.Launch(&h, func(taskapi.Batch) {
		close(started)
		runtime.Goexit()
	}, nil, 1, 1, 1)
	<-started
	defer func() {
		p, ok := recover().(*taskapi.PanicError)
		require.True(t, ok)
		assert.ErrorIs(t, p, taskapi.ErrGoexit)
		assert.Contains(t, p.Error(), "runtime.Goexit()")
	}()
	s.Sync(h)
}

func TestPointsFollowIndexOrder(t *testing.T) {
	grid, index := taskapi.Grid{2, 3, 4}, 0
	for z := range grid[2] {
		for y := range grid[1] {
			for x := range grid[0] {
				gotX, gotY, gotZ := grid.Point(index)
				assert.Equal(t, [3]int{x, y, z}, [3]int{gotX, gotY, gotZ})
				index++
			}
		}
	}
	assert.Equal(t, index, grid.Len())
}

func TestArenaReusesMemoryAfterReset(t *testing.T) {
	var a taskapi.Arena
	first := a.Alloc(64, 64)
	a.Reset()
	assert.Same(t, &first[0], &a.Alloc(64, 64)[0])
}

func TestArenaRefusesBadRequests(t *testing.T) {
	var a taskapi.Arena
	for _, r := range [][2]int{{-1, 8}, {8, 0}, {8, 24}, {math.MaxInt, 16}} {
		want := fmt.Sprintf("taskapi: cannot Alloc %d bytes aligned to %d: the size must be from zero to what memory can hold, and the alignment a power of two", r[0], r[1])
		assert.PanicsWithValue(t, want, func() { a.Alloc(r[0], r[1]) })
	}
}
