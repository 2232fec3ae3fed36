//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
)

// A standing team passes from caller to caller, in whatever state the last kernel left it.
// There are more callers than teams here, and the pool closes halfway.
func TestTeamsSurviveEveryWayThatAKernelEnds(t *testing.T) {
	const callers, rounds = 10, 40
	for _, c := range []struct{ procs, workers int }{{1, 1}, {1, 7}, {4, 1}, {4, 7}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.procs))
			pool := newPool(t, c.workers)
			install(t, ispcbridge.Shortcut(pool))
			kernels.Callback = func() { checkGrid(t, 3, 2, 1, 50, 1); checkIndices(t, 2, 1) }
			concurrently(callers, func(i int) {
				r := rand.New(rand.NewPCG(2, uint64(i)))
				for round := range rounds {
					if i == 0 && round == rounds/2 {
						pool.Close()
					}
					endKernelSomehow(t, r)
					checkGrid(t, 1+r.Int32N(20), 2, 1, r.Int32N(500), 0)
				}
			})
			checkRecovered(t)
		})
	}
}

func endKernelSomehow(t *testing.T, r *rand.Rand) {
	switch r.IntN(5) {
	case 0: // cancelled
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		assert.ErrorIs(t, ispcbridge.WithContext(ctx, func() { kernels.HogSeated(new(int32), make([]int32, 8), 1<<30) }), context.Canceled)
	case 1: // failed
		var trail kernels.Trail
		assert.ErrorIs(t, failureOf(t, func() { kernels.Overflow(&trail, 1+r.Int32N(9), 1+r.Int32N(3)) }), taskapi.ErrTooManyTasks)
		assert.Equal(t, trail.Started, trail.Finished)
	case 2: // with no sync
		var done int32
		kernels.Forget(&done, 1)
		assert.EqualValues(t, 4, atomic.LoadInt32(&done))
	case 3: // after its callbacks have called kernels
		kernels.CallBack(1 + r.Int32N(9))
		kernels.CallBackSeated(make([]int32, 8), 1+r.Int32N(9))
	case 4: // after nested launches
		checkIndices(t, 3, 2)
	}
}
