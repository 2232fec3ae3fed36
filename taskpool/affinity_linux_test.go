package taskpool_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/weft.git/taskapi"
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

func allowedCPUs() []int { return mask(os.Getpid()) }
func threadCPUs() []int  { return mask(0) }

func TestNoThreadIsLeftPinned(t *testing.T) {
	allowed := allowedCPUs()
	p := pinned(t, taskpool.Options{Workers: 4, Affinity: taskpool.Spread()})
	assert.ErrorIs(t, catch(t, func() { onWorkers(p, func(int) { runtime.Goexit() }) }), taskapi.ErrGoexit)
	assert.Equal(t, allowed, allowedCPUs(), "the main thread was pinned")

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

// The test runs again in a child of a pinned worker, which inherits its one CPU.
func TestPinsStayWithinANarrowAllowedSet(t *testing.T) {
	const child = "TASKPOOL_TEST_CHILD"
	allowed := allowedCPUs()
	last := allowed[len(allowed)-1]
	if os.Getenv(child) != "" {
		assert.Equal(t, []int{last, last}, pins(pinned(t, taskpool.Options{Workers: 2, Affinity: taskpool.Compact()})))
		_, err := taskpool.New(taskpool.Options{Affinity: taskpool.CPUs(last - 1)})
		assert.ErrorContains(t, err, fmt.Sprintf("this process may use, [%d]", last))
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1", "GORACE=atexit_sleep_ms=0")
	var out []byte
	var err error
	onWorkers(pinned(t, taskpool.Options{Affinity: taskpool.CPUs(last)}), func(int) { out, err = cmd.CombinedOutput() })
	if errors.Is(err, unix.ENOEXEC) {
		t.Skip("under an emulator, the test binary cannot start itself")
	}
	assert.NoError(t, err)
	assert.Contains(t, string(out), "--- PASS: "+t.Name())
}
