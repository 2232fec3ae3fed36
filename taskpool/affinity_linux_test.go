package taskpool_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskapi/tasktest"
	"example.com/weft.git/taskpool"
)

// mask asks the kernel which CPUs a thread may use; none if it has ended.
func mask(thread int) (ids []int) {
	const most = 8192
	set := unix.NewCPUSet(most)
	_ = unix.SchedGetaffinityDynamic(thread, set)
	for id := range most {
		if set.IsSet(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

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
	onWorkers(p, func(worker int) { cpus[worker] = mask(0) })
	return slices.Concat(cpus...)
}

func TestPoliciesPinOneWorkerToEachAllowedCPU(t *testing.T) {
	allowed := mask(os.Getpid())
	for _, affinity := range []taskpool.Affinity{taskpool.Compact(), taskpool.Spread()} {
		assert.ElementsMatch(t, allowed, pins(pinned(t, taskpool.Options{Workers: len(allowed), Affinity: affinity})))
	}
}

func TestAListIsFollowedInTurn(t *testing.T) {
	allowed := mask(os.Getpid())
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
		"CPU 100000 is not among those": taskpool.CPUs(mask(os.Getpid())[0], 100_000),
	} {
		_, err := taskpool.New(taskpool.Options{Affinity: affinity})
		assert.ErrorContains(t, err, want)
	}
}

func TestPinsSurviveGoexitAndEndWithClose(t *testing.T) {
	allowed := mask(os.Getpid())
	p := pinned(t, taskpool.Options{Workers: 4, Affinity: taskpool.Spread()})
	before := pins(p)
	assert.ErrorIs(t, catch(t, func() { onWorkers(p, func(int) { runtime.Goexit() }) }), taskapi.ErrGoexit)
	assert.Equal(t, before, pins(p))
	assert.Equal(t, allowed, mask(os.Getpid()), "the main thread was pinned")

	p.Close()
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		require.NoError(t, err)
		if cpus := mask(id); cpus != nil {
			assert.Equal(t, allowed, cpus)
		}
	}
}

func TestAPinnedPoolIsATaskSystem(t *testing.T) {
	tasktest.Run(t, pinned(t, taskpool.Options{Affinity: taskpool.Compact()}))
}

// The test runs again in a child of a pinned worker, which inherits its one CPU.
func TestPinsStayWithinANarrowAllowedSet(t *testing.T) {
	const child = "TASKPOOL_TEST_CHILD"
	allowed := mask(os.Getpid())
	last := allowed[len(allowed)-1]
	if os.Getenv(child) != "" {
		assert.Equal(t, []int{last, last}, pins(pinned(t, taskpool.Options{Workers: 2, Affinity: taskpool.Compact()})))
		_, err := taskpool.New(taskpool.Options{Affinity: taskpool.CPUs(last - 1)})
		assert.ErrorContains(t, err, fmt.Sprintf("this process may use, [%d]", last))
		return
	}
	onWorkers(pinned(t, taskpool.Options{Affinity: taskpool.CPUs(last)}), func(int) {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1", "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		assert.NoError(t, err)
		assert.Contains(t, string(out), "--- PASS: "+t.Name())
	})
}
