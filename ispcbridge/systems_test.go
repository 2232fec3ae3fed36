//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func newPool(t *testing.T, workers int) *taskpool.Pool {
	p, err := taskpool.New(taskpool.Options{Workers: workers})
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func install(t *testing.T, s taskapi.TaskSystem) {
	previous := ispcbridge.Install(s)
	t.Cleanup(func() { ispcbridge.Install(previous) })
}

func on(t *testing.T, name string, s taskapi.TaskSystem, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		install(t, s)
		test(t)
	})
}

// onParallelSystems runs a test on each system that starts tasks at once.
func onParallelSystems(t *testing.T, test func(*testing.T)) {
	on(t, "default", nil, test)
	on(t, "shortcut", ispcbridge.Shortcut(newPool(t, 3)), test)
	on(t, "pool", newPool(t, 2), test)
	on(t, "goroutines", taskapi.NewGoroutines(3), test)
}

func onAllSystems(t *testing.T, test func(*testing.T)) {
	onParallelSystems(t, test)
	on(t, "serial", taskapi.Serial{}, test)
	on(t, "remote", remote{}, test)

	// With no worker ever idle, every launch that may run in place does.
	closed := newPool(t, 1)
	closed.Close()
	on(t, "closed", ispcbridge.Shortcut(closed), test)
}

// remote blocks in Launch while other goroutines run the tasks, all under
// index zero. It deadlocks a bridge that keeps its lease across a Launch.
type remote struct{ taskapi.Serial }

func (r remote) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, a, b, c int) {
	var wg sync.WaitGroup
	wg.Go(func() { r.Serial.Launch(h, f, data, a, b, c) })
	wg.Wait()
}

// A spy counts the calls that reach a system, and runs a hook before each.
type spy struct {
	taskapi.TaskSystem
	allocs, launches, syncs, nested atomic.Int64
	before                          func(method string)
}

func (s *spy) note(method string, count *atomic.Int64) {
	count.Add(1)
	if s.before != nil {
		s.before(method)
	}
}

func (s *spy) Alloc(h *taskapi.Handle, size, align int) []byte {
	s.note("Alloc", &s.allocs)
	return s.TaskSystem.Alloc(h, size, align)
}

func (s *spy) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, a, b, c int) {
	s.note("Launch", &s.launches)
	if h.Parent != nil {
		s.nested.Add(1)
	}
	s.TaskSystem.Launch(h, f, data, a, b, c)
}

func (s *spy) Sync(h taskapi.Handle) {
	s.TaskSystem.Sync(h)
	s.note("Sync", &s.syncs)
}

func concurrently(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// await waits for a word that ISPC code sets.
func await(word *int32, value int32) {
	for start := time.Now(); atomic.LoadInt32(word) != value; runtime.Gosched() {
		if time.Since(start) > 2*time.Minute {
			panic("the kernel has not set the word that the test waits for")
		}
	}
}

func isChild() bool { return os.Getenv("ISPCBRIDGE_CHILD") != "" }

// runChild runs the test in a copy of this process, and returns what that wrote to a pipe.
func runChild(t *testing.T) (string, error) {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "ISPCBRIDGE_CHILD=1", "GOTRACEBACK=single")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// crash runs f in a child, and returns what that wrote as it failed.
func crash(t *testing.T, f func()) string {
	if isChild() {
		f()
		os.Exit(0)
	}
	out, err := runChild(t)
	require.Error(t, err, out)
	return out
}
