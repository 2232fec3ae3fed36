package taskpool_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

var errPlanted = errors.New("planted")

//go:noinline
func plantedPanic() { panic(errPlanted) }

//go:noinline
func plantedGoexit() { runtime.Goexit() }

var faults = []struct {
	name  string
	raise func()
	value error
}{{"plantedPanic", plantedPanic, errPlanted}, {"plantedGoexit", plantedGoexit, taskapi.ErrGoexit}}

// catch runs f on a goroutine that it may end, and returns its panic.
func catch(t *testing.T, f func()) *taskpool.PanicError {
	t.Helper()
	recovered := make(chan any)
	go func() {
		defer func() { recovered <- recover() }()
		f()
	}()
	r := <-recovered
	require.IsType(t, new(taskpool.PanicError), r)
	return r.(*taskpool.PanicError)
}

func TestFaultsReachTheWaiterWithTheirStack(t *testing.T) {
	inForms(t, func(t *testing.T, p *taskpool.Pool, run form) {
		for _, fault := range faults {
			for victim := range 16 {
				var running atomic.Int32
				err := catch(t, func() {
					run(p, 4, func(w *worker, i int) {
						run(w, 4, func(_ *worker, j int) {
							running.Add(1)
							defer running.Add(-1)
							runtime.Gosched()
							if 4*i+j == victim {
								fault.raise()
							}
						})
					})
				})
				assert.Same(t, fault.value, err.Value)
				assert.Contains(t, string(err.Stack), fault.name)
				assert.Zero(t, running.Load())
			}
		}
		occupy(p)() // needs every worker
	})
}

func TestAFaultOnEveryThreadLeavesThePoolWhole(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, fault := range faults {
			meet := barrier(p.Threads())
			assert.ErrorIs(t, catch(t, func() {
				each(p, p.Threads(), func(*worker, int) {
					meet()
					fault.raise()
				})
			}), fault.value)
			occupy(p)()
		}
	})
}

// The caller waits for the worker's half, and helps with the half of that half.
func TestAFaultInAHelpingWaiter(t *testing.T) {
	p := newPool(t, 1)
	for _, fault := range faults {
		outer, inner := barrier(2), barrier(2)
		err := catch(t, func() {
			taskpool.Join(p, func(*worker) { outer() }, func(w *worker) {
				outer()
				taskpool.Join(w, func(*worker) { inner() }, func(*worker) {
					inner()
					fault.raise()
				})
			})
		})
		assert.Contains(t, string(err.Stack), fault.name)
	}
}

func TestSiblingsStopAfterAPanic(t *testing.T) {
	p := newPool(t, 1)
	defer occupy(p)()
	for name, run := range forms {
		ran := 0
		assert.ErrorIs(t, catch(t, func() {
			run(p, 1000, func(*worker, int) {
				ran++
				plantedPanic()
			})
		}), errPlanted)
		assert.Equal(t, 1, ran, name)
	}
}

func TestATaskCanRecoverFromANestedCall(t *testing.T) {
	inForms(t, func(t *testing.T, p *taskpool.Pool, run form) {
		run(p, 20, func(w *worker, _ int) {
			assert.Panics(t, func() { run(w, 5, func(*worker, int) { plantedPanic() }) })
			assert.Equal(t, 55, fib(w, 10))
		})
	})
}

// Each panic during a Goexit walks the whole stack, so one at every level would take
// quadratic time.
func TestGoexitThroughDeepNestingPanicsOnce(t *testing.T) {
	p := newPool(t, 1)
	p.Close() // so that all levels share a goroutine
	for name, run := range forms {
		var nest func(on taskpool.Runner, depth int)
		panics := 0
		nest = func(on taskpool.Runner, depth int) {
			if depth == 0 {
				plantedGoexit()
			}
			run(on, 1, func(w *worker, _ int) {
				defer func() {
					if r := recover(); r != nil {
						panics++
						panic(r)
					}
				}()
				nest(w, depth-1)
			})
		}
		err := catch(t, func() { nest(p, 300) })
		assert.ErrorIs(t, err, taskapi.ErrGoexit, name)
		assert.Contains(t, string(err.Stack), "plantedGoexit", name)
		assert.Zero(t, panics, name)
	}
}

func TestACallMadeDuringGoexitRaisesItsOwnPanic(t *testing.T) {
	p := newPool(t, 1)
	var inner any
	assert.ErrorIs(t, catch(t, func() {
		taskpool.Run(p, func(w *worker) {
			defer func() { inner = recover() }()
			defer taskpool.Run(w, func(*worker) { plantedPanic() })
			taskpool.Run(w, func(*worker) { plantedGoexit() })
		})
	}), taskapi.ErrGoexit)
	assert.ErrorIs(t, inner.(error), errPlanted)
}

// A fallible is one way to run n tasks that take a context and return an error.
type fallible func(ctx context.Context, p *taskpool.Pool, n int, task func(context.Context, int) error) error

var fallibles = map[string]fallible{
	"ForContext": func(ctx context.Context, p *taskpool.Pool, n int, task func(context.Context, int) error) error {
		return taskpool.ForContext(ctx, p, n, func(ctx context.Context, _ *worker, i int) error { return task(ctx, i) })
	},
	"MapContext": func(ctx context.Context, p *taskpool.Pool, n int, task func(context.Context, int) error) error {
		_, err := taskpool.MapContext(ctx, p, upTo(n), func(ctx context.Context, _ *worker, i int) (int, error) { return i, task(ctx, i) })
		return err
	},
	"Group": func(ctx context.Context, p *taskpool.Pool, n int, task func(context.Context, int) error) error {
		g, ctx := taskpool.NewGroup(ctx, p)
		for i := range n {
			g.Go(func(*worker) error { return task(ctx, i) })
		}
		return g.Wait()
	},
}

func inFallibles(t *testing.T, test func(*testing.T, *taskpool.Pool, fallible)) {
	for name, run := range fallibles {
		t.Run(name, func(t *testing.T) {
			onPools(t, func(t *testing.T, p *taskpool.Pool) { test(t, p, run) })
		})
	}
}

// stopWithBacklog blocks every thread in a task, has the last to arrive call stop,
// and checks that the backlog is skipped and the blocked tasks are waited for.
func stopWithBacklog(ctx context.Context, t *testing.T, p *taskpool.Pool, run fallible, stop func() error) error {
	var started, finished atomic.Int32
	defer func() {
		assert.EqualValues(t, p.Threads(), started.Load())
		assert.Equal(t, started.Load(), finished.Load())
	}()
	return run(ctx, p, 10_000, func(ctx context.Context, _ int) error {
		defer finished.Add(1)
		if int(started.Add(1)) == p.Threads() {
			return stop()
		}
		<-ctx.Done()
		runtime.Gosched()
		return nil
	})
}

func TestTheFirstErrorCancelsTheRest(t *testing.T) {
	inFallibles(t, func(t *testing.T, p *taskpool.Pool, run fallible) {
		assert.Same(t, errPlanted, stopWithBacklog(t.Context(), t, p, run, func() error { return errPlanted }))
	})
}

func TestCancellingSkipsTheBacklog(t *testing.T) {
	inFallibles(t, func(t *testing.T, p *taskpool.Pool, run fallible) {
		ctx, cancel := context.WithCancelCause(t.Context())
		assert.Same(t, errPlanted, stopWithBacklog(ctx, t, p, run, func() error {
			cancel(errPlanted)
			return nil
		}))
	})
}

func TestAPanicCancelsTheContext(t *testing.T) {
	inFallibles(t, func(t *testing.T, p *taskpool.Pool, run fallible) {
		assert.ErrorIs(t, catch(t, func() {
			_ = stopWithBacklog(t.Context(), t, p, run, func() error { panic(errPlanted) })
		}), errPlanted)
	})
}

func TestSuccessReturnsNilAndEndsTheContext(t *testing.T) {
	inFallibles(t, func(t *testing.T, p *taskpool.Pool, run fallible) {
		var given context.Context
		require.NoError(t, run(t.Context(), p, 1, func(ctx context.Context, _ int) error {
			given = ctx
			return ctx.Err()
		}))
		assert.ErrorIs(t, given.Err(), context.Canceled)
	})
}

func TestAnErrorEndsAnEndlessLoop(t *testing.T) {
	assert.Same(t, errPlanted, taskpool.ForContext(t.Context(), nil, math.MaxInt, func(context.Context, *worker, int) error {
		return errPlanted
	}))
}
