package tasktest

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/taskapi"
)

func groupsSyncInAnyOrder(s taskapi.TaskSystem) error {
	const launches = 50
	check := func(empty taskapi.Handle) error {
		handles := [3]taskapi.Handle{empty, empty, empty}
		var done [3]atomic.Int32
		for range launches {
			for g := range handles {
				s.Launch(&handles[g], func(taskapi.Batch) { done[g].Add(1) }, nil, 1, 1, 1)
			}
		}
		var err error
		for _, g := range []int{0, 2, 1} {
			s.Sync(handles[g])
			if n := done[g].Load(); n != launches {
				err = fmt.Errorf("a group was synced after %d of its %d launches", n, launches)
			}
		}
		return err
	}
	errs := make([]error, 4)
	each(s, taskapi.Handle{}, len(errs), func(b taskapi.Batch, i int) { errs[i] = check(b.Nested()) })
	return errors.Join(append(errs, check(taskapi.Handle{}))...)
}

// leaves counts the leaves of a tree of launches. Each task gets the handle for
// its children from open.
func leaves(s taskapi.TaskSystem, h taskapi.Handle, depth, width int, open func(taskapi.Batch) taskapi.Handle) int64 {
	if depth == 0 {
		return 1
	}
	var sum atomic.Int64
	each(s, h, width, func(b taskapi.Batch, _ int) { sum.Add(leaves(s, open(b), depth-1, width, open)) })
	return sum.Load()
}

func nestingNeverHangs(s taskapi.TaskSystem) error {
	for name, open := range map[string]func(taskapi.Batch) taskapi.Handle{
		"nested handles":           taskapi.Batch.Nested,
		"zero handles":             func(taskapi.Batch) taskapi.Handle { return taskapi.Handle{} },
		"another system's handles": func(taskapi.Batch) taskapi.Handle { return taskapi.Handle{Parent: new(int)} },
	} {
		if n := leaves(s, taskapi.Handle{}, 10, 2, open); n != 1<<10 {
			return fmt.Errorf("with %s, a tree of 1024 leaves counted %d", name, n)
		}
		if n := leaves(s, taskapi.Handle{}, 500, 1, open); n != 1 {
			return fmt.Errorf("with %s, a chain counted %d leaves", name, n)
		}
	}
	return nil
}

// If Sync ran another outer task, that task would deadlock on mu, which the
// same goroutine already holds.
func waitersRunOnlyTheirOwnWork(s taskapi.TaskSystem) error {
	const outer, inner = 64, 32
	var mu sync.Mutex
	var done atomic.Int32
	each(s, taskapi.Handle{}, outer, func(b taskapi.Batch, _ int) {
		mu.Lock()
		defer mu.Unlock()
		each(s, b.Nested(), inner, func(taskapi.Batch, int) {
			runtime.Gosched()
			done.Add(1)
		})
	})
	if n := done.Load(); n != outer*inner {
		return fmt.Errorf("%d of %d inner tasks ran", n, outer*inner)
	}
	return nil
}

func syncIgnoresOtherCallers(s taskapi.TaskSystem) error {
	started, release := make(chan struct{}), make(chan struct{})
	var other sync.WaitGroup
	other.Go(func() {
		each(s, taskapi.Handle{}, 1, func(taskapi.Batch, int) {
			close(started)
			<-release
		})
	})
	defer other.Wait()
	defer close(release)
	<-started
	return eachPointRunsOnce(s)
}

func manyCallersAtOnce(s taskapi.TaskSystem) error {
	errs := make([]error, 8)
	var callers sync.WaitGroup
	for i := range errs {
		callers.Go(func() { errs[i] = errors.Join(threadIndexIsExclusive(s), groupsSyncInAnyOrder(s)) })
	}
	callers.Wait()
	return errors.Join(errs...)
}

func panicsReachTheCaller(s taskapi.TaskSystem) error {
	planted := errors.New("planted panic")
	for _, victim := range []int{0, 31, 63} {
		var running atomic.Int32
		err := catch(func() {
			each(s, taskapi.Handle{}, 64, func(b taskapi.Batch, i int) {
				running.Add(1)
				defer running.Add(-1)
				each(s, b.Nested(), 2, func(taskapi.Batch, int) {
					runtime.Gosched()
					if i == victim {
						panic(planted)
					}
				})
			})
		})
		if !errors.Is(err, planted) {
			return fmt.Errorf("the panic under task %d did not reach the caller", victim)
		}
		if n := running.Load(); n != 0 {
			return fmt.Errorf("the panic reached the caller while %d tasks were running", n)
		}
	}
	return eachPointRunsOnce(s)
}
