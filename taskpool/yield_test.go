package taskpool

import (
	"cmp"
	"context"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each piece of work sleeps through many slices of a bubble's clock, on a pool with
// no workers, so the count of yields depends on nothing else.
func TestLongWorkYields(t *testing.T) {
	const naps, cheap = 100, 9000
	var calls int
	nap := func(every int) {
		if calls++; calls%every == 0 {
			time.Sleep(2 * minSlice)
		}
	}
	turnSlow := func() {
		if calls++; calls > cheap {
			time.Sleep(2 * minSlice)
		}
	}
	var tree func(w *Worker, depth int) int
	tree = func(w *Worker, depth int) int {
		if nap(4 * unitsPerLook); depth == 0 {
			return 1
		}
		a, b := Fork(w, tree, depth-1, depth-1)
		return a + b
	}
	for name, work := range map[string]func(*Pool){
		"a loop": func(p *Pool) { Each(p, make([]int, naps), func(*Worker, int, *int) { nap(1) }) },
		"a loop after brief ones of its size": func(p *Pool) {
			afterAStreak(p, naps, func(w *Worker) { Each(w, make([]int, naps), func(*Worker, int, *int) { nap(1) }) })
		},
		"a capped loop after brief ones of its size": func(p *Pool) {
			afterAStreak(p, naps, func(w *Worker) { ForCapped(w, naps, 1, func(*Worker, int, int) { nap(1) }) })
		},
		"a loop that turns slow": func(p *Pool) { Each(p, make([]int, cheap+naps), func(*Worker, int, *int) { turnSlow() }) },
		"a map that turns slow": func(p *Pool) {
			Map(p, make([]int, cheap+naps), func(*Worker, int) int { turnSlow(); return 0 })
		},
		"a loop with a context that turns slow": func(p *Pool) {
			_ = ForContext(context.Background(), p, cheap+naps, func(context.Context, *Worker, int) error { turnSlow(); return nil })
		},
		"a search that turns slow": func(p *Pool) {
			IndexFunc(p, make([]int, cheap+naps), func(*Worker, int) bool { turnSlow(); return false })
		},
		"slow items in place": func(p *Pool) {
			Run(p, func(w *Worker) {
				w.plenty = 0
				Each(w, make([]int, naps), func(*Worker, int, *int) { nap(1) })
			})
		},
		"a group beyond its backlog": func(p *Pool) {
			g, _ := NewGroup(context.Background(), p)
			g.LimitBacklog(1)
			for range naps {
				g.Go(func(*Worker) error { nap(1); return nil })
			}
			assert.NoError(t, g.Wait())
		},
		"a group": func(p *Pool) {
			g, _ := NewGroup(context.Background(), p)
			for range naps {
				g.Go(func(*Worker) error { nap(1); return nil })
			}
			assert.NoError(t, g.Wait())
		},
		"a recursion": func(p *Pool) { Fork(p, tree, 18, 18) },
		"loops in place": func(p *Pool) {
			Run(p, func(w *Worker) {
				w.plenty = 0
				for range naps * 8 {
					For(w, unitsPerLook/4, func(*Worker, int, int) { nap(32) })
				}
			})
		},
		"a sort": func(p *Pool) {
			SortStableFunc(p, rand.New(rand.NewPCG(1, 2)).Perm(60_000), func(a, b int) int {
				nap(4 * unitsPerLook)
				return cmp.Compare(a, b)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, err := New(Options{Workers: 1})
				require.NoError(t, err)
				p.Close()
				calls = 0
				before := yields.Load()
				work(p)
				assert.Greater(t, int(yields.Load()-before), naps*3/4)
			})
		})
	}
}

func TestABubbleDoesNotSetTheAlarmOfAPoolFromOutside(t *testing.T) {
	p, err := New(Options{Workers: 1})
	require.NoError(t, err)
	p.Close() // its workers are outside, and may set it
	synctest.Test(t, func(*testing.T) { Each(p, make([]int, 1000), func(*Worker, int, *int) {}) })
	assert.False(t, p.alarm.set.Load(), "it would never go off")
}

// afterAStreak runs a task whose next loop of n indices is expected to be brief.
func afterAStreak(p *Pool, n int, task func(*Worker)) {
	Run(p, func(w *Worker) {
		w.streaks[bits.Len(uint(n))] = briefRun
		task(w)
	})
}

func TestAYieldLetsABystanderRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p, err := New(Options{Workers: 1})
	require.NoError(t, err)
	defer p.Close()
	Run(p, func(w *Worker) {
		var ran atomic.Bool
		go ran.Store(true)
		for range 2 { // Go now and then takes a yielding goroutine straight back
			w.endSlice(true)
		}
		assert.True(t, ran.Load())
	})
}

func TestASliceGrowsBesideNeighboursThatDoNotYield(t *testing.T) {
	for name, c := range map[string]struct {
		away          time.Duration
		procs, yields int
		want          time.Duration
	}{
		"nobody else ran":        {time.Microsecond, 2, 1, minSlice},
		"many that yield":        {50 * minSlice, 2, 100, minSlice},
		"some that do not":       {10 * time.Millisecond, 8, 8, 5 * time.Millisecond},
		"the process was frozen": {time.Hour, 2, 1, maxSlice},
	} {
		assert.Equal(t, c.want, sliceAfter(c.away, c.procs, c.yields), name)
	}
}
