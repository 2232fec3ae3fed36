package refproc_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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
		revived := v.take(queue).Object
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
		const n = 1000
		forward, backward, ring := v.queue(refproc.InOrder), v.queue(refproc.Reversed), v.array(n)
		for i := range n {
			v.store(ring, i, v.newCell(i))
		}
		for i := range n {
			v.m.StoreWord(ring.Get().Word(i).Ref(), 0, ring.Get().Word((i+1)%n))
			v.finalize(ring.Get().Word(i), forward)
			if i == n/2 {
				v.nursery()
			}
		}
		for i := range n {
			v.finalize(ring.Get().Word(i), backward)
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
		must(v.AddFinalizer(v.m, o, queue.Get(), 0))
	}
	for i := 0; i < n; i += 5 {
		register(v, i)
		register(v, i+1)
		v.m.Blocking(func() {
			other := v.onThread()
			defer other.m.Close()
			register(other, i+2)
			register(other, i+3)
			register(other, i+4)
		})
	}
	keep.Release()
	v.collect()
	assert.Equal(t, upTo(n), v.finalized(v.keep(queue.Get(), nil)))
}

func TestACancelledFinalizerIsNeverTaken(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		queue := v.queue(refproc.InOrder)
		var f [4]refproc.Finalizer
		var watch [len(f)]handle
		for i := range f {
			o := v.cell(i)
			f[i], watch[i] = v.finalize(o.word(), queue), v.reference(refproc.LongWeak, o.word())
			o.drop()
		}
		f[0].Cancel()
		v.collect()
		assert.Equal(t, cleared, v.read(watch[0].Get()), "it revives nothing")
		f[1].Cancel()
		v.collect()
		assert.Equal(t, cleared, v.read(watch[1].Get()), "the queue lets go of it")
		f[2].Cancel()
		f[2].Cancel()
		refproc.Finalizer{}.Cancel()
		assert.Equal(t, []int{3}, v.finalized(queue))
	})
}

func TestCancelReportsWhetherItKeptANoticeFromBeingTaken(t *testing.T) {
	v := newVM(t, gccore.Options{})
	v.makeRoom()
	queue, doomed, o := v.queue(refproc.InOrder), v.queue(refproc.InOrder), v.cell(0)
	taken, fired := v.finalize(v.garbage(1), queue), v.finalize(v.garbage(2), queue)
	watching, orphaned, beforeReset := v.finalize(o.word(), queue), v.finalize(o.word(), doomed), v.finalize(o.word(), queue)
	doomed.drop()
	v.collect()
	assert.Equal(t, 1, v.number(v.take(queue).Object))

	assert.False(t, taken.Cancel())
	assert.False(t, orphaned.Cancel())
	assert.False(t, refproc.Finalizer{}.Cancel())
	for _, f := range []refproc.Finalizer{watching, fired} {
		assert.True(t, f.Cancel())
		assert.False(t, f.Cancel())
	}
	assert.Empty(t, v.finalized(queue))

	v.m.Close()
	require.NoError(t, v.heap.Reset())
	v.m = must(v.heap.NewMutator("again"))
	queue = v.queue(refproc.InOrder)
	for range 10 {
		v.finalize(0, queue)
	}
	assert.False(t, beforeReset.Cancel())
}

func TestFinalizersCountAgainstTheLimitUntilTheyAreGone(t *testing.T) {
	const limit = 1 << 20
	for name, release := range map[string]func(v *vm, queue handle, all []refproc.Finalizer){
		"taken": func(v *vm, queue handle, all []refproc.Finalizer) {
			v.collect()
			assert.Len(t, v.finalized(queue), len(all))
		},
		"cancelled": func(_ *vm, _ handle, all []refproc.Finalizer) {
			for _, f := range all {
				f.Cancel()
			}
		},
		"queue died before": func(_ *vm, queue handle, _ []refproc.Finalizer) { queue.drop() },
		"queue died after": func(v *vm, queue handle, _ []refproc.Finalizer) {
			v.collect()
			queue.drop()
		},
	} {
		v := newVM(t, gccore.Options{Limit: limit})
		o, queue := v.cell(0), v.queue(refproc.InOrder)
		var all []refproc.Finalizer
		for {
			f, err := v.AddFinalizer(v.m, o.word(), queue.Get(), 0)
			if err != nil {
				require.ErrorIs(t, err, gccore.ErrOutOfMemory)
				break
			}
			all = append(all, f)
		}
		assert.InDelta(t, 3*limit/4, v.heap.Stats().Charged, limit/4, name)
		o.drop()
		release(v, queue, all)
		v.collect()
		assert.Less(t, v.heap.Stats().Charged, 4<<10, name)
	}
}

func TestACleanupBringsOnlyItsValue(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(1), v.queue(refproc.InOrder)
		long, value := v.reference(refproc.LongWeak, o.word()), v.reference(refproc.Weak, v.garbage(2))
		w, _ := v.Get(value.Get())
		must(v.AddCleanup(v.m, o.word(), queue.Get(), w))
		v.collect()
		assert.Equal(t, 2, v.read(value.Get()), "the value is held strongly")
		o.drop()
		v.collect()
		assert.Equal(t, cleared, v.read(long.Get()))
		w, _ = v.Get(value.Get())
		assert.Equal(t, refproc.Notice{Cause: refproc.Gone, Value: w}, v.take(queue))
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
			w := v.take(outer).Object
			outer.Set(w.Ref())
		}
		assert.Equal(t, []int{7}, v.finalized(outer))
	})
}

// There are enough for several workers. One queue is reached, one is revived with the last
// object of the first, and one is dead.
func TestManyFinalizersFireInOrderAndOnlyForQueuesThatLive(t *testing.T) {
	const n = 100_000
	for _, plan := range collectingPlans {
		v := newVM(t, gccore.Options{Plan: plan, Tasks: fourWorkers(), Debug: gccore.Debug{Poison: true}})
		queues := [...]handle{v.queue(refproc.InOrder), v.queue(refproc.InOrder), v.queue(refproc.InOrder)}
		objects := v.array(n)
		var want [len(queues)][]int
		for i := range n {
			q := i / 100 % len(queues)
			v.store(objects, i, v.newCell(i))
			v.finalize(objects.slot(i), queues[q])
			want[q] = append(want[q], i)
		}
		v.m.StoreWord(objects.slot(want[0][len(want[0])-1]).Ref(), 0, queues[1].word())
		objects.drop()
		queues[1].drop()
		queues[2].drop()
		v.collect()

		require.Equal(t, len(want[0])+len(want[1]), v.Cleared(refproc.Final), plan)
		var got []int
		for notice := range v.Drain(queues[0]) {
			got = append(got, v.number(notice.Object))
			queues[1].Set(notice.Object.Ref().Word(0).Ref())
		}
		assert.Equal(t, want[0], got, plan)
		assert.Equal(t, want[1], v.finalized(queues[1]), plan)
	}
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
	for f := range v.Drain(queue) {
		n := v.number(f.Object)
		if got = append(got, n); n > 0 {
			v.finalize(v.garbage(n-1), queue)
			v.nursery()
		}
	}
	assert.Equal(t, []int{3, 2, 1, 0}, got)
}

func TestCloseRunsTheRestAndEnds(t *testing.T) {
	for _, plan := range append(collectingPlans, gccore.NoGC) {
		for order, want := range [][]int{refproc.InOrder: {0, 1, 2, 3}, refproc.Reversed: {3, 2, 1, 0}} {
			v := newVM(t, gccore.Options{Plan: plan, Limit: 512 << 10, Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
			queue, other := v.queue(refproc.Order(order)), v.queue(refproc.InOrder)
			must(v.AddFinalizer(v.m, v.garbage(0), queue.Get(), 0))
			must(v.AddCleanup(v.m, v.cell(1).word(), queue.Get(), 1))
			v.collect()
			must(v.AddFinalizer(v.m, v.cell(2).word(), queue.Get(), 2))
			must(v.AddFinalizer(v.m, v.garbage(3), queue.Get(), 3))
			v.finalize(v.cell(4).word(), queue).Cancel()
			v.finalize(v.cell(5).word(), other)

			require.NoError(t, v.Close(v.m, queue.Get()))
			require.NoError(t, v.Close(v.m, queue.Get()))
			v.nursery()
			var got []int
			for f := range v.Drain(queue) {
				got = append(got, int(f.Value))
				if f.Cause == refproc.Revived {
					assert.EqualValues(t, f.Value, v.number(f.Object))
				}
				// It registers again, and then allocates until it cannot.
				assert.ErrorIs(t, errorOf(v.AddFinalizer(v.m, 0, queue.Get(), 0)), refproc.ErrQueueClosed)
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
				n := v.number(f.Object)
				v.m.Blocking(func() { taken <- n })
			}
		})
	}
	var got []int
	for round := range rounds {
		for i := range each {
			o := v.garbage(round*each + i)
			must(v.AddFinalizer(v.m, o, queue.Get(), 0))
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

func TestALoopThatWaitsOnALongQueueLetsOthersCollect(t *testing.T) {
	const n = 20_000
	v := newVM(t, gccore.Options{})
	queue := v.queue(refproc.InOrder)
	for range n {
		must(v.AddCleanup(v.m, 0, queue.Get(), 0))
	}
	require.NoError(t, v.Close(v.m, queue.Get()))
	var collected atomic.Bool
	var leader sync.WaitGroup
	defer v.m.Blocking(leader.Wait)
	leader.Go(func() {
		other := v.onThread()
		defer other.m.Close()
		check(other.m.Exclusive(func() { collected.Store(true) }))
	})
	for !collected.Load() {
		_, err := v.Wait(t.Context(), v.m, queue.Get())
		require.NoError(t, err, "the queue ran out first")
		time.Sleep(time.Millisecond) // the finalizer's work, which has no safepoint
	}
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

func TestClosingAQueueTakesNoMemory(t *testing.T) {
	v := newVM(t, gccore.Options{Limit: 2 << 20})
	queue, other, o := v.queue(refproc.InOrder), v.queue(refproc.InOrder), v.cell(1)
	v.finalize(o.word(), other)
	n := 0
	for errorOf(v.AddFinalizer(v.m, o.word(), queue.Get(), 0)) == nil {
		n++
	}
	before := v.heap.Stats().Charged
	require.NoError(t, v.Close(v.m, queue.Get()))
	assert.InDelta(t, before, v.heap.Stats().Charged, 8<<10)
	assert.Len(t, v.finalized(queue), n)
	o.drop()
	v.collect()
	assert.Equal(t, []int{1}, v.finalized(other))
}
