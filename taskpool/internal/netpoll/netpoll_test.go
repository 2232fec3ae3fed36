//go:build unix

package netpoll_test

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool/internal/netpoll"
)

// With Gosched alone, a reader would wait through tens of thousands of yields.
func TestAwaitWakesAReaderOnABusyProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	var read atomic.Int32
	var reader sync.WaitGroup
	reader.Go(func() {
		for b := []byte{0}; ; read.Add(1) {
			if _, err := r.Read(b); err != nil {
				return
			}
		}
	})
	const messages = 100
	yields := 0
	for sent := int32(1); sent <= messages; sent++ {
		_, err := w.Write([]byte{0})
		require.NoError(t, err)
		for ; read.Load() < sent; yields++ {
			runtime.Gosched()
			netpoll.Await()
		}
	}
	assert.Less(t, yields, 5*messages)
	require.NoError(t, w.Close())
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
