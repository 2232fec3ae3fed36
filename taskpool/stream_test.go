package taskpool_test

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

// naturals counts up for ever, and keeps in read how many it has given.
func naturals(read *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for *read = 1; yield(*read - 1); {
			*read++
		}
	}
}

func negate(_ context.Context, _ *worker, v int) (int, error) { return -v, nil }

func TestMapSeqKeepsOrder(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		check := func(on taskpool.Runner, n int) {
			results := taskpool.MapSeq(t.Context(), on, slices.Values(upTo(n)), negate)
			for range 2 { // the sequence can be used again
				next := 0
				for r, err := range results {
					if err != nil || r != -next {
						t.Errorf("result %d of %d is %d, %v", next, n, r, err)
					}
					next++
				}
				assert.Equal(t, n, next)
			}
		}
		for _, n := range sizes {
			check(p, n)
		}
		each(p, 8, func(w *worker, i int) { check(w, sizes[i]) })
	})
}

func TestMapSeqReadsLittleAhead(t *testing.T) {
	for _, c := range []struct {
		cost          time.Duration
		items, window int
	}{{0, 20_000, 512}, {round, 200, 4}} {
		synctest.Test(t, func(t *testing.T) {
			p, read := newPool(t, 3), 0
			took := rounds(func() {
				for r, err := range taskpool.MapSeq(t.Context(), p, naturals(&read), func(_ context.Context, _ *worker, v int) (int, error) {
					time.Sleep(c.cost)
					return v, nil
				}) {
					require.NoError(t, err)
					require.LessOrEqual(t, read-r, c.window*p.Threads())
					if r == c.items {
						break
					}
				}
			})
			assert.Less(t, took, c.items/3, "four threads were not at work")
		})
	}
}

func TestMapSeqKeepsUpWithASlowSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const burst = 5000
		read := 0
		source := func(yield func(int) bool) {
			for v := range naturals(&read) {
				if v >= burst {
					time.Sleep(round)
				}
				if !yield(v) {
					return
				}
			}
		}
		for r, err := range taskpool.MapSeq(t.Context(), newPool(t, 3), source, negate) {
			require.NoError(t, err)
			if v := -r; v == burst {
				assert.LessOrEqual(t, read-v, 10)
			} else if v == burst+20 {
				assert.Equal(t, 1, read-v, "this item alone")
				break
			}
		}
	})
}

func TestMapSeqOverlapsSlowItemsFromASlowSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 160
		source := func(yield func(int) bool) {
			for v := 0; v < n && yield(v); v++ {
				time.Sleep(round / 100)
			}
		}
		assert.Less(t, rounds(func() {
			for _, err := range taskpool.MapSeq(t.Context(), newPool(t, 7), source, func(context.Context, *worker, int) (int, error) {
				time.Sleep(round)
				return 0, nil
			}) {
				require.NoError(t, err)
			}
		}), n/6)
	})
}

func TestMapSeqYieldsWhatCameBeforeTheFirstError(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, bad := range []int{0, 1, 5, 999, 5000} {
			var read, good int
			var errs []error
			var started atomic.Int64 // of the items up to the bad one
			for r, err := range taskpool.MapSeq(t.Context(), p, naturals(&read), func(ctx context.Context, _ *worker, v int) (int, error) {
				if v > bad {
					if int(started.Load()) > bad { // no task may wait for one that has not started
						<-ctx.Done()
					}
					return v, assert.AnError
				}
				if started.Add(1); v == bad {
					return v, errPlanted
				}
				return v, ctx.Err()
			}) {
				if err != nil {
					errs = append(errs, err)
				} else if r == good {
					good++
				}
			}
			assert.Equal(t, bad, good)
			assert.Equal(t, []error{errPlanted}, errs)
		}
	})
}

func TestBreakingCancelsAndWaitsForMapSeq(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, read := newPool(t, 3), 0
		var running atomic.Int32
		for r, err := range taskpool.MapSeq(t.Context(), p, naturals(&read), func(ctx context.Context, _ *worker, v int) (int, error) {
			if v >= 4*p.Threads() { // beyond the second window, which is the first to run in the background
				running.Add(1)
				defer running.Add(-1)
				<-ctx.Done()
			}
			time.Sleep(round)
			return v, nil
		}) {
			require.NoError(t, err)
			if r < 2*p.Threads() {
				continue
			}
			synctest.Wait()
			assert.Positive(t, running.Load())
			break
		}
		assert.Zero(t, running.Load())
	})
}

func TestCancellingEndsMapSeqWithTheCause(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, after := range []int{0, 1, 3000} {
			ctx, cancel := context.WithCancelCause(t.Context())
			if after == 0 {
				cancel(errPlanted)
			}
			var read int
			var errs []error
			for _, err := range taskpool.MapSeq(ctx, p, naturals(&read), negate) {
				if errs = append(errs, err); len(errs) == after {
					cancel(errPlanted)
				}
			}
			cancel(nil)
			assert.Equal(t, append(make([]error, after), errPlanted), errs)
		}
	})
}

func TestMapSeqYieldsAnErrorWhenAnOuterTaskPanics(t *testing.T) {
	g, ctx := taskpool.NewGroup(t.Context(), nil)
	g.Go(func(*worker) error { panic(errPlanted) })
	assert.ErrorIs(t, catch(t, func() { _ = g.Wait() }), errPlanted)
	var errs []error
	for _, err := range taskpool.MapSeq(ctx, nil, slices.Values([]int{1, 2}), negate) {
		errs = append(errs, err)
	}
	assert.Equal(t, []error{context.Cause(ctx)}, errs)
}

func TestAFaultInMapSeqReachesTheLoop(t *testing.T) {
	onPools(t, func(t *testing.T, p *taskpool.Pool) {
		for _, fault := range faults {
			for _, bad := range []int{0, 700} {
				var read int
				assert.ErrorIs(t, catch(t, func() {
					for _, err := range taskpool.MapSeq(t.Context(), p, naturals(&read), func(_ context.Context, _ *worker, v int) (int, error) {
						if v == bad {
							fault.raise()
						}
						return v, nil
					}) {
						assert.NoError(t, err)
					}
				}), fault.value)
			}
		}
	})
}
