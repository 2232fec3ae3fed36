//go:build unix

package netpoll_test

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool/internal/netpoll"
)

// With Gosched alone, a reader would wait through tens of thousands of yields.
//
// Yields also pass while the kernel holds up a thread that the reader depends on. So the
// reader makes no system call, and the median counts: Go's monitor thread polls now and then.
func TestAwaitWakesAReaderOnABusyProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer w.Close()
	raw, err := r.SyscallConn()
	require.NoError(t, err)
	var woken atomic.Int32
	var reader sync.WaitGroup
	reader.Go(func() {
		assert.Error(t, raw.Read(func(uintptr) (done bool) { woken.Add(1); return false }))
	})
	yields := make([]int, 101)
	for i := range yields {
		before := woken.Load()
		_, err := w.Write([]byte{0})
		require.NoError(t, err)
		for ; woken.Load() == before; yields[i]++ {
			runtime.Gosched()
			netpoll.Await()
		}
		require.NoError(t, raw.Control(func(fd uintptr) { _, err = syscall.Read(int(fd), []byte{0}) }))
		require.NoError(t, err)
	}
	slices.Sort(yields)
	assert.Less(t, yields[len(yields)/2], 5)
	require.NoError(t, r.Close())
	reader.Wait()
}

func TestManyAwaitAtOnceAndAllocateNothing(t *testing.T) {
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for range 200 {
				netpoll.Await()
			}
		})
	}
	all.Wait()
	assert.Zero(t, testing.AllocsPerRun(100, netpoll.Await))
}
