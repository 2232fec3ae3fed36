package taskpool_test

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskpool"
)

func TestAWorkerOnTwoGoroutinesEndsTheProcess(t *testing.T) {
	const inChild = "TASKPOOL_TEST_SHARES_A_WORKER"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		out, err := child.CombinedOutput()
		if errors.Is(err, syscall.ENOEXEC) {
			t.Skip("an emulated program cannot start itself")
		}
		assert.Error(t, err)
		assert.Contains(t, string(out), "panic: taskpool: a *Worker was used on two goroutines at once")
		return
	}
	p, meet, nothing := newPool(t, 1), barrier(2), func(*worker) {}
	p.Close() // so that nothing is stolen
	taskpool.Join(p, func(w *worker) {
		go taskpool.Join(w, func(*worker) {
			meet()
			select {}
		}, nothing)
		meet()
	}, nothing)
}

func TestTheZeroPoolSaysWhereToGetOne(t *testing.T) {
	assert.PanicsWithValue(t, "taskpool: the zero Pool cannot run tasks; get one from New or Default", func() {
		each(new(taskpool.Pool), 10, nil)
	})
}

func TestAGroupRefusesANilTask(t *testing.T) {
	var g taskpool.Group
	assert.PanicsWithValue(t, "taskpool: Go was given a nil task", func() { g.Go(nil) })
	assert.NoError(t, g.Wait())
}

func TestABacklogIsLimitedOnlyWhileTheGroupHasNoTasks(t *testing.T) {
	var g taskpool.Group
	spawnTree(&g, 1, func() {})
	assert.PanicsWithValue(t, "taskpool: LimitBacklog was called after Go; set the limit before the group has tasks", func() { g.LimitBacklog(1) })
	assert.NoError(t, g.Wait())
	assert.NotPanics(t, func() { g.LimitBacklog(1) })
}

func TestATaskMayBlockInWaitForAnotherGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, 2)
		outer, _ := taskpool.NewGroup(t.Context(), p)
		inner, _ := taskpool.NewGroup(t.Context(), p)
		spawnTree(inner, 1, func() { time.Sleep(round) })
		synctest.Wait()
		outer.Go(func(*worker) error { return inner.Wait() })
		assert.NoError(t, outer.Wait())
	})
}
