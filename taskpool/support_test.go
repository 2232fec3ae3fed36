package taskpool_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

type worker = taskpool.Worker

func newPool(t testing.TB, workers int) *taskpool.Pool {
	t.Helper()
	p, err := taskpool.New(taskpool.Options{Workers: workers})
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

// onPools runs a test on small pools, on one with far more workers than cores,
// and with one processor.
func onPools(t *testing.T, test func(*testing.T, *taskpool.Pool)) {
	for _, workers := range []int{1, 2, 33} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) { test(t, newPool(t, workers)) })
	}
	t.Run("one processor", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		test(t, newPool(t, 0))
	})
}

// A form is one way to run n tasks and wait for them.
type form func(on taskpool.Runner, n int, task func(w *worker, i int))

var forms = map[string]form{
	"Each": each,
	"ForContext": func(on taskpool.Runner, n int, task func(*worker, int)) {
		must(taskpool.ForContext(context.Background(), on, n, func(_ context.Context, w *worker, i int) error {
			task(w, i)
			return nil
		}))
	},
	"IndexFunc": func(on taskpool.Runner, n int, task func(*worker, int)) {
		taskpool.IndexFunc(on, upTo(n), func(w *worker, i int) bool {
			task(w, i)
			return false
		})
	},
	"Group": func(on taskpool.Runner, n int, task func(*worker, int)) {
		g, _ := taskpool.NewGroup(context.Background(), on)
		for i := range n {
			g.Go(func(w *worker) error {
				task(w, i)
				return nil
			})
		}
		must(g.Wait())
	},
	"Join": func(on taskpool.Runner, n int, task func(*worker, int)) {
		var halve func(w *worker, lo, hi int)
		halve = func(w *worker, lo, hi int) {
			if mid := (lo + hi) / 2; mid == lo {
				task(w, lo)
			} else {
				taskpool.Join(w, func(w *worker) { halve(w, lo, mid) }, func(w *worker) { halve(w, mid, hi) })
			}
		}
		taskpool.Run(on, func(w *worker) { halve(w, 0, n) })
	},
}

func each(on taskpool.Runner, n int, task func(*worker, int)) {
	taskpool.Each(on, make([]struct{}, n), func(w *worker, i int, _ *struct{}) { task(w, i) })
}

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func inForms(t *testing.T, test func(*testing.T, *taskpool.Pool, form)) {
	for name, run := range forms {
		t.Run(name, func(t *testing.T) {
			onPools(t, func(t *testing.T, p *taskpool.Pool) { test(t, p, run) })
		})
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// until waits for something that the pool does not signal. If it never happens,
// the test's timeout names the line.
func until(happened func() bool) {
	for start := time.Now(); !happened(); runtime.Gosched() {
		if time.Since(start) > hung {
			panic("what the test waits for has not happened")
		}
	}
}

// barrier returns a function that blocks until it has been called n times.
func barrier(n int) func() {
	var arrivals sync.WaitGroup
	arrivals.Add(n)
	return func() {
		arrivals.Done()
		arrivals.Wait()
	}
}

// occupy blocks all of a pool's workers in tasks until release is called.
func occupy(p *taskpool.Pool) (release func()) {
	var h taskapi.Handle
	meet, done := barrier(p.Threads()), make(chan struct{})
	launch(p, &h, p.Threads()-1, func(int) {
		meet()
		<-done
	})
	meet()
	return func() {
		close(done)
		p.Sync(h)
	}
}

// scaled shortens a stress test under -short.
func scaled(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// hung is how long a wait may last before it counts as endless.
const hung = 2 * time.Minute
