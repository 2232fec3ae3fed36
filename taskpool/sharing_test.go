package taskpool_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// A slow task sleeps for one round of a bubble's clock, which moves only when every
// thread is blocked. So these tests count rounds, whatever the machine.
const round = time.Second

// A shortRound is so far under a time slice that an idle thread must end a batch before the alarm does.
const shortRound = 100 * time.Microsecond

func elapsed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func rounds(f func()) int { return int(elapsed(f) / round) }

func TestSlowNeighboursSpread(t *testing.T) {
	const n, slow = 10_000, 8
	for _, name := range []string{"Each", "ForContext", "IndexFunc"} {
		for _, first := range []int{0, 17, 1247, 4997, 6100, n - slow} {
			synctest.Test(t, func(t *testing.T) {
				p := newPool(t, slow-1)
				assert.LessOrEqual(t, elapsed(func() {
					forms[name](p, n, func(_ *worker, i int) {
						if i >= first && i < first+slow {
							time.Sleep(shortRound)
						}
					})
				}), 2*shortRound, "%s, from %d", name, first)
			})
		}
	}
}

func TestSlowNeighboursSpreadAfterBriefLoopsOfTheirSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taskpool.Run(newPool(t, 7), func(w *worker) {
			for range 100 {
				each(w, 1000, func(*worker, int) {})
			}
			assert.LessOrEqual(t, elapsed(func() {
				each(w, 1000, func(_ *worker, i int) {
					if i >= 610 && i < 618 {
						time.Sleep(shortRound)
					}
				})
			}), 2*shortRound)
		})
	})
}

func TestForCappedSpreadsSlowNeighbours(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, 7)
		assert.Equal(t, 1, rounds(func() {
			taskpool.ForCapped(p, 10_000, 1, func(_ *worker, i, _ int) {
				if i >= 6100 && i < 6108 {
					time.Sleep(round)
				}
			})
		}))
	})
}

func TestALaterCallGetsItsShareOfTheWorkers(t *testing.T) {
	const workers, tasks = 12, 600
	launches := func(on taskpool.Runner, n int, task func(*worker, int)) {
		var h taskapi.Handle
		launch(on.(*taskpool.Pool), &h, n, func(i int) { task(nil, i) })
		on.(*taskpool.Pool).Sync(h)
	}
	for name, run := range map[string]form{"Each": each, "Group": forms["Group"], "Launch": launches} {
		for _, calls := range []int{2, 3, 4} {
			t.Run(fmt.Sprint(name, calls), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					p := newPool(t, workers)
					running, ran := make([]atomic.Int32, calls), make([]atomic.Int32, calls)
					var callers sync.WaitGroup
					for c := range calls {
						callers.Go(func() {
							run(p, tasks, func(*worker, int) {
								running[c].Add(1)
								time.Sleep(round)
								running[c].Add(-1)
								ran[c].Add(1)
							})
						})
						time.Sleep(7*round + round/8)
					}
					// Workers that finish together may all move at once, and some then move back.
					for fair := false; !fair; time.Sleep(round) {
						synctest.Wait()
						fair = true
						for c := range calls {
							fair = fair && int(running[c].Load()) == 1+workers/calls
						}
						if ran[0].Load() == tasks {
							t.Error("the first call ended before the workers were shared")
							break
						}
					}
					callers.Wait()
					for c := range calls {
						assert.EqualValues(t, tasks, ran[c].Load())
					}
				})
			})
		}
	}
}

// The forks yield, and so start a new time slice, before each task is over.
func TestAWorkerLeavesTasksThatYieldInside(t *testing.T) {
	const tasks = 2000
	nothing := func(*worker) {}
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, 2)
		release := occupy(p)
		g, _ := taskpool.NewGroup(t.Context(), p)
		var stop atomic.Bool
		for range tasks {
			g.Go(func(w *worker) error {
				if !stop.Load() {
					time.Sleep(round)
					taskpool.Scan(w, make([]int, 10_000), func(a, b int) int { return a + b })
					taskpool.Join(w, nothing, nothing)
				}
				return nil
			})
		}
		go release()
		time.Sleep(20*round + round/2)
		assert.LessOrEqual(t, rounds(func() { each(p, 20, func(*worker, int) { time.Sleep(round) }) }), 12)
		stop.Store(true)
		assert.NoError(t, g.Wait())
	})
}

func TestACallEndsWhileTheWorkersThatLeftItAreBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, 6)
		ctx, cancel := context.WithTimeout(t.Context(), 10*round)
		defer cancel()
		var first sync.WaitGroup
		first.Go(func() {
			assert.ErrorIs(t, taskpool.ForContext(ctx, p, 10_000, func(context.Context, *worker, int) error {
				time.Sleep(round)
				return nil
			}), context.DeadlineExceeded)
		})
		time.Sleep(round)
		var second sync.WaitGroup
		second.Go(func() { each(p, 1000, func(*worker, int) { time.Sleep(round) }) })
		assert.LessOrEqual(t, rounds(first.Wait), 10)
		second.Wait()
	})
}
