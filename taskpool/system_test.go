package taskpool_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi/tasktest"
	"example.com/weft.git/taskpool"
)

func newPool(t testing.TB, workers int) *taskpool.Pool {
	t.Helper()
	p, err := taskpool.New(taskpool.Options{Workers: workers})
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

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
