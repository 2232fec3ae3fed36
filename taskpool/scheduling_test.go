package taskpool_test

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func TestNestingDeeperThanThePoolIsWide(t *testing.T) {
	inForms(t, func(t *testing.T, p *taskpool.Pool, run form) {
		for _, handedTheWorker := range []bool{true, false} {
			var leaves atomic.Int64
			var descend func(on taskpool.Runner, depth, width int)
			descend = func(on taskpool.Runner, depth, width int) {
				if depth == 0 {
					leaves.Add(1)
					return
				}
				run(on, width, func(w *worker, _ int) {
					if handedTheWorker {
						descend(w, depth-1, width)
					} else {
						descend(p, depth-1, width)
					}
				})
			}
			descend(p, 6, 3)
			descend(p, scaled(1000), 1)
			assert.EqualValues(t, 729+1, leaves.Load())
		}
	})
}

func TestAWaiterLeavesOuterTasksAlone(t *testing.T) {
	inForms(t, func(t *testing.T, p *taskpool.Pool, run form) {
		var mu sync.Mutex
		var ran atomic.Int64
		run(p, 40, func(w *worker, _ int) {
			mu.Lock()
			defer mu.Unlock()
			run(w, 20, func(*worker, int) {
				runtime.Gosched()
				ran.Add(1)
			})
		})
		assert.EqualValues(t, 800, ran.Load())
	})
}

// atOnce returns how many of run's long tasks start before any ends. It needs a bubble,
// whose clock moves only when no goroutine can.
func atOnce(run func(long func())) int {
	var started atomic.Int32
	first := sync.OnceValue(started.Load)
	run(func() {
		started.Add(1)
		time.Sleep(time.Hour)
		first()
	})
	return int(first())
}

func TestFewLongTasksAllRunAtOnce(t *testing.T) {
	n := 60
	if testing.Short() {
		n = 12 // idle workers spin for long under -race
	}
	for name, run := range map[string]form{
		"Each": each, "Join": forms["Join"], "ForContext": forms["ForContext"], "Group": forms["Group"],
		"one launch": func(on taskpool.Runner, n int, task func(*worker, int)) {
			var h taskapi.Handle
			p := on.(*taskpool.Pool)
			launch(p, &h, n, func(i int) { task(nil, i) })
			p.Sync(h)
		},
		"single launches": func(on taskpool.Runner, n int, task func(*worker, int)) {
			var h taskapi.Handle
			p := on.(*taskpool.Pool)
			for i := range n {
				launch(p, &h, 1, func(int) { task(nil, i) })
			}
			p.Sync(h)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPool(t, n+4)
				for range 2 {
					for range 100 { // tiny tasks first, to mislead
						run(p, n, func(*worker, int) {})
					}
					synctest.Wait()
					assert.Equal(t, n, atOnce(func(long func()) { run(p, n, func(*worker, int) { long() }) }))
				}
			})
		})
	}
}

func TestLongTasksBehindManyTinyOnesInAGroupAllRunAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, 8, atOnce(func(long func()) {
			forms["Group"](newPool(t, 7), 5008, func(_ *worker, i int) {
				if i >= 5000 {
					long()
				}
			})
		}))
	})
}

func TestAParkedWaiterWakesToHelp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := barrier(2)
		taskpool.Join(newPool(t, 1), func(*worker) { started() }, func(w *worker) {
			started()
			synctest.Wait() // until the caller has parked
			assert.Equal(t, 2, atOnce(func(long func()) { each(w, 2, func(*worker, int) { long() }) }))
		})
	})
}

// Nobody waits for these tasks until they have run, so a lost wake-up hangs. The
// pauses sweep across the moment when the worker goes to sleep.
func TestNoWakeUpIsLost(t *testing.T) {
	for _, workers := range []int{1, 3} {
		p, ran := newPool(t, workers), make(chan struct{}, 1)
		for i := range scaled(3000) {
			var h taskapi.Handle
			launch(p, &h, 1, func(int) { ran <- struct{}{} })
			select {
			case <-ran:
			case <-time.After(hung):
				t.Fatalf("no worker woke for launch %d", i)
			}
			p.Sync(h)
			burn(i * 997 % 300_000)
		}
	}
}

func burn(steps int) {
	for range steps {
		runtime.KeepAlive(steps)
	}
}

func TestRandomNestsFromManyCallers(t *testing.T) {
	var all []form
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		all = append(all, forms[name])
	}
	plainly := func(_ taskpool.Runner, n int, task func(*worker, int)) {
		for i := range n {
			task(nil, i)
		}
	}
	// nest sums the seeds in a random tree, each node of which has a random form.
	var nest func(forms []form, p *taskpool.Pool, w *worker, seed uint64, depth int) uint64
	nest = func(forms []form, p *taskpool.Pool, w *worker, seed uint64, depth int) uint64 {
		random := rand.New(rand.NewPCG(seed, 0))
		if random.IntN(16) == 0 {
			runtime.Gosched()
		}
		if depth == 0 {
			return seed
		}
		var on taskpool.Runner = p
		if random.IntN(4) > 0 && w != nil {
			on = w
		}
		sums, base := make([]uint64, 1+random.IntN(9)), random.Uint64()
		forms[base%uint64(len(forms))](on, len(sums), func(w *worker, i int) {
			sums[i] = nest(forms, p, w, base+uint64(i), depth-1)
		})
		for _, s := range sums {
			seed += s
		}
		return seed
	}
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		var callers sync.WaitGroup
		for caller := range uint64(8) {
			callers.Go(func() {
				for round := range uint64(scaled(40)) {
					seed := caller<<32 | round
					assert.Equal(t, nest([]form{plainly}, p, nil, seed, 4), nest(all, p, nil, seed, 4), "seed %d", seed)
				}
			})
		}
		callers.Wait()
	})
}

func TestThousandsOfCallersAtOnce(t *testing.T) {
	p, n := newPool(t, 2), scaled(5000)
	meet := barrier(n)
	var callers sync.WaitGroup
	var ran atomic.Int64
	for range n {
		callers.Go(func() {
			each(p, 3, func(_ *worker, i int) {
				if ran.Add(1); i == 0 {
					meet()
				}
			})
		})
	}
	callers.Wait()
	assert.EqualValues(t, 3*n, ran.Load())
}
