package work

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
)

// lonely claims to have eight threads, and only ever sends the caller.
type lonely struct{ taskapi.Serial }

func (s lonely) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, c0, c1, c2 int) {
	s.Serial.Launch(h, func(b taskapi.Batch) { b.ThreadCount = 8; f(b) }, data, c0, c1, c2)
}

func TestStagesEndWithWhoeverTurnsUp(t *testing.T) {
	for _, tasks := range []taskapi.TaskSystem{taskapi.Serial{}, lonely{}, taskapi.NewGoroutines(6)} {
		c := NewCrew(tasks)
		for round := range 300 {
			var mutators sync.WaitGroup
			for i := range round % 4 {
				shift := c.Enlist(2)
				if i > 0 { // the first never comes
					mutators.Go(func() { c.Standby(shift) })
				}
			}
			seats := make([]atomic.Bool, c.Size())
			var leaves atomic.Int32
			var tree func(depth int) Packet
			tree = func(depth int) Packet {
				return func(worker int) {
					assert.False(t, seats[worker].Swap(true), "two packets share a worker number")
					defer seats[worker].Store(false)
					if depth == 0 {
						leaves.Add(1)
						return
					}
					c.Add(tree(depth - 1))
					runtime.Gosched()
					c.Add(tree(depth - 1))
				}
			}
			for stage := range int32(3) {
				c.Add(tree(4))
				c.Run()
				require.Equal(t, 16*(stage+1), leaves.Load())
			}
			require.Equal(t, round%4, c.Dismiss())
			mutators.Wait()
		}
	}
}
