package refproc_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestAFinalizerFiresOnceForEachRegistration(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(1), v.queue(refproc.InOrder)
		v.store(o, 0, v.newCell(2))
		v.finalize(o.word(), queue)
		v.finalize(o.word(), queue)
		v.collect()
		assert.Empty(t, v.finalized(queue))

		o.drop()
		v.collect()
		revived, _ := v.Get(v.Poll(v.m, queue.Get()))
		assert.Equal(t, 2, v.number(revived.Ref().Word(0)))
		o.Set(revived.Ref())
		assert.Equal(t, []int{1}, v.finalized(queue))

		v.finalize(o.word(), queue)
		o.drop()
		v.collect()
		assert.Equal(t, []int{1}, v.finalized(queue))
		v.collect()
		assert.Empty(t, v.finalized(queue))
		assert.Equal(t, 3, v.Cleared(refproc.Final))
	})
}

func TestACycleIsFinalizedAtOnceInEitherOrder(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const n = 600
		forward, backward, ring := v.queue(refproc.InOrder), v.queue(refproc.Reversed), v.array(n)
		for i := range n {
			v.store(ring, i, v.newCell(i))
		}
		for i := range n {
			v.m.StoreWord(ring.Get().Word(i).Ref(), 0, ring.Get().Word((i+1)%n))
			v.finalize(ring.Get().Word(i), forward)
			v.finalize(ring.Get().Word(i), backward)
			if i == n/2 {
				v.nursery()
			}
		}
		ring.drop()
		v.collect()
		// Waiting in a queue through more collections changes nothing.
		v.nursery()
		v.collect()
		want := upTo(n)
		assert.Equal(t, want, v.finalized(forward))
		slices.Reverse(want)
		assert.Equal(t, want, v.finalized(backward))
	})
}

func TestTheOrderOfRegistrationHoldsAcrossMutators(t *testing.T) {
	v := newVM(t, gccore.Options{})
	const n = 1000
	queue, keep := must(v.m.NewGlobal(must(v.NewQueue(v.m, refproc.InOrder)))), must(v.m.NewGlobal(gccore.Nil))
	keep.Set(must(v.m.AllocSized(v.cells, n, 8)))
	register := func(v *vm, i int) {
		o := v.garbage(i)
		v.m.StoreWord(keep.Get(), i, o)
		must(v.NewFinalizer(v.m, o, queue.Get(), 0))
	}
	for i := 0; i < n; i += 2 {
		register(v, i)
		v.m.Blocking(func() {
			other := v.onThread()
			defer other.m.Close()
			register(other, i+1)
		})
	}
	keep.Release()
	v.collect()
	assert.Equal(t, upTo(n), v.finalized(v.keep(queue.Get(), nil)))
}

func TestACancelledFinalizerIsNeverTaken(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		queue := v.queue(refproc.InOrder)
		var f [3]handle
		for i := range f {
			f[i] = v.keep(v.finalize(v.garbage(i), queue), nil)
		}
		object, _ := v.Get(f[0].Get())
		watch := v.reference(refproc.LongWeak, object)
		assert.True(t, v.Cancel(f[0].Get()))
		v.collect()
		assert.Equal(t, cleared, v.read(watch.Get()), "it revives nothing")
		assert.True(t, v.Cancel(f[1].Get()), "it has fired, but is not taken")
		assert.Equal(t, []int{2}, v.finalized(queue))
		for i, want := range []int{cleared, cleared, 2} {
			assert.False(t, v.Cancel(f[i].Get()))
			assert.Equal(t, want, v.read(f[i].Get()))
		}
	})
}

func TestACleanupBringsOnlyItsValue(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(1), v.queue(refproc.InOrder)
		long, value := v.reference(refproc.LongWeak, o.word()), v.reference(refproc.Weak, v.garbage(2))
		w, _ := v.Get(value.Get())
		must(v.NewCleanup(v.m, o.word(), queue.Get(), w))
		v.collect()
		assert.Equal(t, 2, v.read(value.Get()), "the value is held strongly")
		o.drop()
		v.collect()
		assert.Equal(t, cleared, v.read(long.Get()))
		f := v.Poll(v.m, queue.Get())
		assert.Equal(t, cleared, v.read(f))
		assert.Equal(t, 2, v.number(v.Value(f)))
	})
}

func TestAQueueThatDiesRevivesNothing(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(1), v.queue(refproc.InOrder)
		v.store(o, 0, queue.Get())
		v.finalize(o.word(), queue)
		long := v.reference(refproc.LongWeak, o.word())
		o.drop()
		queue.drop()
		v.collect()
		assert.Equal(t, cleared, v.read(long.Get()))
		assert.Zero(t, v.Cleared(refproc.Final))
	})
}

func TestARevivedQueueStillFires(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const depth = 20
		outer := v.queue(refproc.InOrder)
		inner := v.keep(outer.Get(), nil)
		for range depth {
			next := v.queue(refproc.InOrder)
			v.finalize(next.word(), inner)
			inner.drop()
			inner = next
		}
		v.finalize(v.garbage(7), inner)
		inner.drop()
		v.collect()
		for range depth {
			w, _ := v.Get(v.Poll(v.m, outer.Get()))
			outer.Set(w.Ref())
		}
		assert.Equal(t, []int{7}, v.finalized(outer))
	})
}

func TestFinalizersAndCallbacksMayAllocateRegisterAndCollect(t *testing.T) {
	var v *vm
	var queue handle
	callbacks := 0
	v = newVM(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}, OnCollect: func(gccore.CollectionStats) {
		if callbacks++; callbacks == 1 {
			v.finalize(v.garbage(3), queue)
			v.collect()
		}
	}})
	queue = v.queue(refproc.InOrder)
	v.collect()
	var got []int
	for f := range v.Drain(v.m, queue) {
		n := v.read(f)
		if got = append(got, n); n > 0 {
			v.finalize(v.garbage(n-1), queue)
			v.nursery()
		}
	}
	assert.Equal(t, []int{3, 2, 1, 0}, got)
}

func TestCloseRunsTheRestAndEnds(t *testing.T) {
	for _, plan := range append(collectingPlans, gccore.NoGC) {
		for order, want := range [][]gccore.Word{refproc.InOrder: {0, 1, 2, 3}, refproc.Reversed: {3, 2, 1, 0}} {
			v := newVM(t, gccore.Options{Plan: plan, Limit: 512 << 10, Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
			queue, other := v.queue(refproc.Order(order)), v.queue(refproc.InOrder)
			must(v.NewFinalizer(v.m, v.garbage(0), queue.Get(), 0))
			must(v.NewCleanup(v.m, v.cell(1).word(), queue.Get(), 1))
			v.collect()
			must(v.NewFinalizer(v.m, v.cell(2).word(), queue.Get(), 2))
			must(v.NewFinalizer(v.m, v.garbage(3), queue.Get(), 3))
			v.Cancel(v.finalize(v.cell(4).word(), queue))
			v.finalize(v.cell(5).word(), other)

			require.NoError(t, v.Close(v.m, queue.Get()))
			require.NoError(t, v.Close(v.m, queue.Get()))
			v.nursery()
			var got []gccore.Word
			for f := range v.Drain(v.m, queue) {
				got = append(got, v.Value(f))
				if v.StrengthOf(f) == refproc.Final {
					assert.EqualValues(t, v.Value(f), v.read(f))
				}
				// It registers again, and then allocates until it cannot.
				err := errorOf(v.NewFinalizer(v.m, 0, queue.Get(), 0))
				assert.True(t, errors.Is(err, refproc.ErrQueueClosed) || plan == gccore.NoGC && err != nil, "%v", err)
				scope := v.m.Scope()
				for o, err := gccore.Nil, error(nil); err == nil; o, err = v.m.AllocSized(v.cells, 0, 4000) {
					v.m.Root(o)
				}
				scope.Close()
			}
			assert.Equal(t, want, got, "%v", plan)
			assert.Empty(t, v.values(other))
		}
	}
}

func TestWaitersTakeEveryFinalizerOnce(t *testing.T) {
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}})
	const waiters, rounds, each = 3, 200, 3
	queue := must(v.m.NewGlobal(must(v.NewQueue(v.m, refproc.InOrder))))
	taken := make(chan int)
	var group sync.WaitGroup
	for range waiters {
		group.Go(func() {
			v := v.onThread()
			defer v.m.Close()
			for {
				f, err := v.Wait(t.Context(), v.m, queue.Get())
				if err != nil {
					assert.ErrorIs(t, err, refproc.ErrQueueClosed)
					return
				}
				n := v.read(f)
				v.m.Blocking(func() { taken <- n })
			}
		})
	}
	var got []int
	for round := range rounds {
		for i := range each {
			o := v.garbage(round*each + i)
			must(v.NewFinalizer(v.m, o, queue.Get(), 0))
		}
		v.collect()
		for range each {
			v.m.Blocking(func() { got = append(got, <-taken) })
		}
	}
	require.NoError(t, v.Close(v.m, queue.Get()))
	v.m.Blocking(group.Wait)
	slices.Sort(got)
	assert.Equal(t, upTo(rounds*each), got)
}

func TestWaitEndsWithItsContextOrItsHeap(t *testing.T) {
	v := newVM(t, gccore.Options{})
	queue := v.queue(refproc.InOrder)
	ctx, cancel := context.WithCancel(t.Context())
	for _, c := range []struct {
		ctx  context.Context
		end  func()
		want error
	}{{ctx, cancel, context.Canceled}, {t.Context(), v.heap.Close, gccore.ErrClosed}} {
		var group sync.WaitGroup
		group.Go(func() {
			// The collection can happen only once the test is waiting.
			other := v.onThread()
			defer other.m.Close()
			assert.NoError(t, other.m.Collect())
			c.end()
		})
		assert.ErrorIs(t, errorOf(v.Wait(c.ctx, v.m, queue.Get())), c.want)
		v.m.Blocking(group.Wait)
	}
}
