//go:build linux || windows

package taskpool_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskapi/tasktest"
	"example.com/weft.git/taskpool"
)

func pinned(t *testing.T, o taskpool.Options) *taskpool.Pool {
	t.Helper()
	p, err := taskpool.New(o)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

// onWorkers runs f once on each worker, and not on the caller.
func onWorkers(p *taskpool.Pool, f func(worker int)) {
	var h taskapi.Handle
	meet := barrier(p.Threads())
	p.Launch(&h, func(b taskapi.Batch) {
		meet()
		f(b.ThreadIndex - 1)
	}, nil, p.Threads()-1, 1, 1)
	meet()
	p.Sync(h)
}

func pins(p *taskpool.Pool) []int {
	cpus := make([][]int, p.Threads()-1)
	onWorkers(p, func(worker int) { cpus[worker] = threadCPUs() })
	return slices.Concat(cpus...)
}

func TestPoliciesPinOneWorkerToEachAllowedCPU(t *testing.T) {
	allowed := allowedCPUs()
	for _, affinity := range []taskpool.Affinity{taskpool.Compact(), taskpool.Spread()} {
		assert.ElementsMatch(t, allowed, pins(pinned(t, taskpool.Options{Workers: len(allowed), Affinity: affinity})))
	}
}

func TestAListIsFollowedInTurn(t *testing.T) {
	allowed := allowedCPUs()
	first, last := allowed[0], allowed[len(allowed)-1]
	var log bytes.Buffer
	o := taskpool.Options{Affinity: taskpool.CPUs(last, first), Logger: zerolog.New(&log)}
	assert.Equal(t, []int{last, first}, pins(pinned(t, o)))
	assert.Regexp(t, fmt.Sprintf(`"worker":1,"cpu":%d,.*"worker pinned"`, last), log.String())
	o.Workers = 3
	assert.Equal(t, []int{last, first, last}, pins(pinned(t, o)))
}

func TestBadListsAreRefused(t *testing.T) {
	for want, affinity := range map[string]taskpool.Affinity{
		"the list of CPUs is empty":     taskpool.CPUs(),
		"CPU -1 is not among those":     taskpool.CPUs(-1),
		"CPU 100000 is not among those": taskpool.CPUs(allowedCPUs()[0], 100_000),
	} {
		_, err := taskpool.New(taskpool.Options{Affinity: affinity})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPinnedPoolIsATaskSystem(t *testing.T) {
	tasktest.Run(t, pinned(t, taskpool.Options{Affinity: taskpool.Compact()}))
}

func TestPinsSurviveGoexit(t *testing.T) {
	p := pinned(t, taskpool.Options{Workers: 4, Affinity: taskpool.Spread()})
	before := pins(p)
	assert.ErrorIs(t, catch(t, func() { onWorkers(p, func(int) { runtime.Goexit() }) }), taskapi.ErrGoexit)
	assert.Equal(t, before, pins(p))
}
