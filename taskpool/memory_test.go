package taskpool_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func liveBytes() int {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func nestLaunches(p *taskpool.Pool, h taskapi.Handle, depth int) {
	if depth > 0 {
		p.Launch(&h, func(b taskapi.Batch) { nestLaunches(p, b.Nested(), depth-1) }, nil, 1, 1, 1)
		p.Sync(h)
	}
}

func nestRuns(on taskpool.Runner, depth int) {
	if depth > 0 {
		taskpool.Run(on, func(w *worker) { nestRuns(w, depth-1) })
	}
}

func TestDeepCallsInTurnShareTheirMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("deep stacks are slow under -race, and the callers take turns")
	}
	const depth = 2000
	for name, nest := range map[string]func(*taskpool.Pool){
		"launches": func(p *taskpool.Pool) { nestLaunches(p, taskapi.Handle{}, depth) },
		"forks":    func(p *taskpool.Pool) { nestRuns(p, depth) },
	} {
		p, before := newPool(t, 1), liveBytes()
		var callers sync.WaitGroup
		done, leave := make(chan struct{}), make(chan struct{})
		for range 40 {
			callers.Go(func() {
				nest(p)
				done <- struct{}{}
				<-leave // so that the next caller has another stack
			})
			<-done
		}
		close(leave)
		callers.Wait()
		assert.Less(t, liveBytes()-before, 3000*depth, name)
	}
}
