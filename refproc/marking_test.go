package refproc_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

// A watchedVM records its collections, which come at the same points in every run.
type watchedVM struct {
	*vm
	collections []gccore.CollectionStats
}

func newWatchedVM(t *testing.T) *watchedVM {
	v := new(watchedVM)
	record := func(c gccore.CollectionStats) { v.collections = append(v.collections, c) }
	v.vm = newVM(t, gccore.Options{Tasks: taskapi.Serial{}, OnCollect: record})
	return v
}

// ballast keeps so many bytes alive, in objects that take no time to mark.
func (v *vm) ballast(bytes int) handle {
	const each = 64 << 10
	all := v.array(bytes / each)
	for i := range bytes / each {
		v.store(all, i, must(v.m.AllocSized(v.cells, 0, each)))
	}
	return all
}

// finishMarking makes garbage, some of it old, until a concurrent marking ends. It returns
// the last pause.
func (v *watchedVM) finishMarking(afterEachPause func()) gccore.CollectionStats {
	defer v.m.Scope().Close()
	recent := v.array(64)
	v.collections = nil
	for i := range 1 << 21 {
		if o := must(v.m.AllocSized(v.cells, 0, 2000)); i%64 == 0 {
			v.store(recent, i/64%64, o)
		}
		if n := len(v.collections); n > 0 {
			if last := v.collections[n-1]; last.Concurrent {
				return last
			}
			v.collections = nil
			afterEachPause()
		}
	}
	require.FailNow(v.t, "no marking ended")
	return gccore.CollectionStats{}
}

func TestTheLastPauseOfAMarkingPassesOverWhatStaysAlive(t *testing.T) {
	n := scaled(200_000, 40_000)
	type adder = func(v *watchedVM, table, queue handle, o gccore.Word) gccore.Ref
	finalizer := func(v *watchedVM, _, queue handle, o gccore.Word) gccore.Ref {
		v.finalize(o, queue)
		return gccore.Nil
	}
	for name, c := range map[string]struct {
		add       adder
		cancelled int // old finalizers for each of the n
	}{
		"weak references": {add: func(v *watchedVM, _, _ handle, o gccore.Word) gccore.Ref {
			return must(v.NewReference(v.m, refproc.Weak, o))
		}},
		"table entries": {add: func(v *watchedVM, table, _ handle, o gccore.Word) gccore.Ref {
			check(v.Put(v.m, table.Get(), o, o))
			return gccore.Nil
		}},
		"finalizers":                      {add: finalizer},
		"finalizers among cancelled ones": {add: finalizer, cancelled: 2},
	} {
		t.Run(name, func(t *testing.T) {
			v := newWatchedVM(t)
			v.ballast(16 << 20)
			table, queue := v.keep(v.NewWeakKeyTable(v.m)), v.queue(refproc.InOrder)
			objects, holders := v.array(n), v.array(n)
			var spare []refproc.Finalizer
			for i := range n {
				v.store(objects, i, v.newCell(i))
				v.store(holders, i, c.add(v, table, queue, objects.Get().Word(i)))
				for range c.cancelled {
					spare = append(spare, v.finalize(0, queue))
				}
			}
			doomed := v.cell(-1)
			v.keep(c.add(v, table, queue, doomed.word()), nil)
			v.collect()
			require.Greater(t, v.seen(), n)
			charged := v.heap.Stats().Charged
			for _, f := range spare {
				f.Cancel()
			}
			doomed.drop()

			last := v.finishMarking(func() {})
			require.Len(t, last.References, 1)
			assert.Equal(t, 1, last.References[0].Cleared)
			assert.Less(t, last.References[0].Seen, 100)
			assert.Less(t, v.heap.Stats().Charged, charged-32*len(spare)+1<<20)
		})
	}
}

// Steps close the gaps among finalizers and notices a part at a time.
func TestFinalizersMayBeTakenAndCancelledDuringAMarking(t *testing.T) {
	for _, order := range []refproc.Order{refproc.InOrder, refproc.Reversed} {
		v, r := newWatchedVM(t), rand.New(rand.NewPCG(*firstSeed, 0))
		v.ballast(16 << 20)
		const n = 100_000
		queue, objects := v.queue(order), v.array(n)
		finalizers, gone := make([]refproc.Finalizer, n), make([]bool, n)
		for i := range n {
			v.store(objects, i, v.newCell(i))
			finalizers[i] = v.finalize(objects.Get().Word(i), queue)
		}
		v.collect()
		// fire returns the finalizers that the next collection fires, in the queue's order.
		fire := func(oneIn int) (fired []int) {
			for i := range n {
				if objects.Get().Word(i).Ref() != gccore.Nil && r.IntN(oneIn) == 0 {
					v.store(objects, i, gccore.Nil)
					fired = append(fired, i)
				}
			}
			if order == refproc.Reversed {
				slices.Reverse(fired)
			}
			return fired
		}
		cancel := func(count int) {
			for range count {
				i := r.IntN(n)
				require.Equal(t, !gone[i], finalizers[i].Cancel(), "finalizer %d", i)
				gone[i] = true
			}
		}
		isGone := func(i int) bool { return gone[i] }

		queued := fire(2)
		v.collect()
		cancel(n / 2)
		late := fire(4)
		v.finishMarking(func() {
			cancel(4)
			for len(queued) > 0 && gone[queued[0]] {
				queued = queued[1:]
			}
			require.Equal(t, queued[0], v.number(v.take(queue).Object))
			gone[queued[0]] = true
		})
		cancel(100)
		want := slices.Concat(queued, late)
		if order == refproc.Reversed {
			want = slices.Concat(late, queued)
		}
		assert.True(t, slices.Equal(slices.DeleteFunc(want, isGone), v.finalized(queue)))
		rest := fire(1)
		v.collect()
		assert.True(t, slices.Equal(slices.DeleteFunc(rest, isGone), v.finalized(queue)))
	}
}

func TestWhatAnEphemeronHoldsIsNotTakenForSoft(t *testing.T) {
	v := newWatchedVM(t)
	key, value := v.cell(0), v.ballast(96<<20)
	v.keep(v.NewEphemeron(v.m, key.word(), value.word()))
	value.drop()
	for i := range 10 {
		v.reference(refproc.Soft, v.garbage(i))
	}
	v.collect()
	v.finishMarking(func() {})
	v.finishMarking(func() {})
	assert.Zero(t, v.Cleared(refproc.Soft))
}

func TestNoticesThatWaitDoNotStayYoung(t *testing.T) {
	v := newWatchedVM(t)
	v.ballast(16 << 20)
	queue := v.queue(refproc.InOrder)
	v.collect()
	v.collections = nil
	for range 100_000 {
		must(v.AddCleanup(v.m, box(must(v.m.AllocSized(v.cells, 0, 1000))), queue.Get(), 0))
	}
	// Each collection that ages looks at all the notices since the last one that did not.
	run, longest := 0, 0
	for _, c := range v.collections {
		if run++; !c.Aged {
			run = 0
		}
		longest = max(longest, run)
	}
	require.Greater(t, len(v.collections), 50)
	assert.Less(t, longest, 8)
}

// peak returns the most that a collection left.
func (v *watchedVM) peak() (used int) {
	for _, c := range v.collections {
		used = max(used, c.Used)
	}
	return used
}

// The cache drops an entry when its notice comes. The smallest referents take less than
// their entries, which are strongly reachable.
func TestWithNoLimitACacheOfSoftReferencesStaysBounded(t *testing.T) {
	for _, c := range []struct{ size, entries, most int }{{100_000, 5000, 80 << 20}, {1000, 400_000, 96 << 20}, {100, 2_000_000, 256 << 20}}[:scaled(3, 1)] {
		v := newWatchedVM(t)
		queue, cache := v.queue(refproc.InOrder), v.keep(v.NewWeakKeyTable(v.m))
		for key := range gccore.Word(c.entries) {
			blob := must(v.m.AllocSized(v.cells, 0, c.size))
			r := must(v.NewQueuedReference(v.m, refproc.Soft, box(blob), queue.Get(), key))
			check(v.Put(v.m, cache.Get(), key, box(r)))
			for n := range v.Drain(queue) {
				v.Delete(cache.Get(), n.Value)
			}
		}
		assert.Less(t, v.peak(), c.most, "%d bytes each", c.size)
		assert.Greater(t, v.Len(cache.Get())*c.size, 8<<20, "%d bytes each", c.size)
	}
}

func TestWithNoLimitSoftHostValuesCountForTheirCharges(t *testing.T) {
	v := newWatchedVM(t)
	const entries = 10_000
	host, cache := must(gccore.DefineHost(v.heap, gccore.HostSpec[int]{})), v.keep(v.NewWeakKeyTable(v.m))
	for key := range gccore.Word(entries) {
		blob := must(host.Wrap(v.m, 0, 100_000))
		r := must(v.NewReference(v.m, refproc.Soft, box(blob)))
		check(v.Put(v.m, cache.Get(), key, box(r)))
	}
	assert.Less(t, v.peak(), 128<<20)
	assert.Less(t, v.Cleared(refproc.Soft), entries-100)
}

// With ballast, the heap is large enough to be marked beside its mutator.
func TestWithNoLimitFinalizableGarbageStaysBounded(t *testing.T) {
	for _, c := range []struct{ size, objects, ballast, most int }{
		{100_000, 2000, 0, 16 << 20}, {100, scaled(2_000_000, 400_000), 0, 16 << 20},
		{100, 4_000_000, 16 << 20, 96 << 20}, {8, 6_000_000, 16 << 20, 128 << 20},
	}[:scaled(4, 2)] {
		v := newWatchedVM(t)
		v.ballast(c.ballast)
		queue := v.queue(refproc.InOrder)
		for range c.objects {
			v.finalize(box(must(v.m.AllocSized(v.cells, 0, c.size))), queue)
			for range v.Drain(queue) {
				continue
			}
		}
		assert.Less(t, v.peak(), c.most, "%+v", c)
	}
}
