package refproc_test

import (
	"bytes"
	"maps"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc"
)

var readable = []refproc.Strength{refproc.Soft, refproc.Weak, refproc.LongWeak}

func TestAReferenceFollowsItsReferentUntilThatDies(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		for _, s := range []refproc.Strength{refproc.Weak, refproc.LongWeak} {
			o := v.cell(7)
			r := v.reference(s, o.word())
			assert.Equal(t, refproc.ReferenceType, v.TypeOf(r.Get()))
			assert.Equal(t, s, v.StrengthOf(r.Get()))
			v.nursery()
			v.collect()
			w, _ := v.Get(r.Get())
			assert.Equal(t, o.word(), w)
			o.drop()
			v.collect()
			assert.Equal(t, cleared, v.read(r.Get()))
			assert.Equal(t, 1, v.Cleared(s))
		}
	})
}

func TestEachStrengthLetsGoAtItsOwnStep(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(1), v.queue(refproc.InOrder)
		queued := func(s refproc.Strength) handle {
			return v.keep(v.NewQueuedReference(v.m, s, o.word(), queue.Get(), gccore.Word(s)))
		}
		weak, long, phantom := queued(refproc.Weak), queued(refproc.LongWeak), queued(refproc.Phantom)
		must(v.AddFinalizer(v.m, o.word(), queue.Get(), gccore.Word(refproc.Final)))
		assert.Equal(t, cleared, v.read(phantom.Get()), "a phantom cannot be read")

		o.drop()
		v.collect()
		assert.Equal(t, cleared, v.read(weak.Get()))
		assert.Equal(t, 1, v.read(long.Get()))
		assert.ElementsMatch(t, []gccore.Word{gccore.Word(refproc.Weak), gccore.Word(refproc.Final)}, v.values(queue))

		v.collect()
		assert.Equal(t, cleared, v.read(long.Get()))
		assert.ElementsMatch(t, []gccore.Word{gccore.Word(refproc.LongWeak), gccore.Word(refproc.Phantom)}, v.values(queue))
	})
}

func TestOnlyALiveReferenceThatTheCollectorClearsIsEnqueued(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, queue := v.cell(0), v.queue(refproc.InOrder)
		queued := func(value gccore.Word) handle {
			return v.keep(v.NewQueuedReference(v.m, refproc.Weak, o.word(), queue.Get(), value))
		}
		queued(1).drop()
		v.Clear(queued(2).Get())
		live := queued(3)
		o.drop()
		v.collect()
		assert.Equal(t, refproc.Notice{Cause: refproc.Cleared, Object: boxes.Box(live.Get()), Value: 3}, v.take(queue))

		w := v.garbage(0)
		require.NoError(t, v.Set(v.m, live.Get(), w))
		v.collect()
		assert.Empty(t, v.values(queue), "a reference is enqueued once")
	})
}

func TestAReferenceFirstFoundLateIsUpdated(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		for _, s := range readable {
			strong, queue := v.cell(5), v.queue(refproc.InOrder)
			hide := func() handle {
				holder := v.cell(0)
				v.store(holder, 0, must(v.NewReference(v.m, s, strong.word())))
				return holder
			}
			softly, dying := hide(), hide()
			soft := v.reference(refproc.Soft, softly.word())
			v.finalize(dying.word(), queue)
			softly.drop()
			dying.drop()
			v.collect()
			retained, _ := v.Get(soft.Get())
			for _, holder := range []gccore.Word{retained, v.take(queue).Object} {
				w, _ := v.Get(holder.Ref().Word(0).Ref())
				assert.Equal(t, strong.word(), w)
			}
		}
	})
}

func TestAWeakReferenceInsideARevivedObjectIsClearedAndEnqueued(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		o, finalizers, references := v.cell(1), v.queue(refproc.InOrder), v.queue(refproc.InOrder)
		v.store(o, 0, must(v.NewQueuedReference(v.m, refproc.Weak, o.word(), references.Get(), 9)))
		v.finalize(o.word(), finalizers)
		o.drop()
		v.collect()
		revived := v.take(finalizers).Object
		assert.Equal(t, cleared, v.read(revived.Ref().Word(0).Ref()))
		assert.Equal(t, []gccore.Word{9}, v.values(references))
	})
}

func TestANurseryCollectionJudgesOnlyYoungObjects(t *testing.T) {
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Poison: true, Verify: true}})
	v.makeRoom()
	large := func(number int) handle {
		o := v.keep(v.m.AllocSized(v.cells, 0, 100<<10))
		object.Payload[int](o.Get())[0] = number
		return o
	}
	old, oldLarge := v.cell(1), large(2)
	v.collect()
	young, youngLarge := v.cell(3), large(4)
	immortal := v.keep(v.m.AllocImmortal(v.cells, 0, 8))

	var references []handle
	for _, o := range []handle{old, oldLarge, young, youngLarge, immortal} {
		references = append(references, v.reference(refproc.Weak, o.word()))
		o.drop()
	}
	readAll := func() (numbers []int) {
		for _, r := range references {
			numbers = append(numbers, v.read(r.Get()))
		}
		return numbers
	}
	v.nursery()
	assert.Equal(t, []int{1, 2, cleared, cleared, 0}, readAll())
	v.collect()
	assert.Equal(t, []int{cleared, cleared, cleared, cleared, 0}, readAll())
}

func TestANurseryCollectionLooksOnlyAtYoungEntries(t *testing.T) {
	v := newVM(t, gccore.Options{})
	const n = 5000
	keep, queue, table := v.array(3*n), v.queue(refproc.InOrder), v.keep(v.NewWeakKeyTable(v.m))
	for i := range n {
		v.store(keep, i, v.newCell(i))
		key := func() gccore.Word { return keep.Get().Word(i) }
		v.store(keep, n+i, must(v.NewReference(v.m, readable[i%len(readable)], key())))
		v.store(keep, 2*n+i, must(v.NewEphemeron(v.m, key(), 0)))
		v.finalize(key(), queue)
		require.NoError(t, v.Put(v.m, table.Get(), key(), 0))
	}
	v.collect()
	assert.InDelta(t, 4*n, v.seen(), container.PageEntries) // the table's last page counts in full
	v.nursery()
	assert.Zero(t, v.seen())

	o := v.cell(0)
	v.reference(refproc.Weak, o.word())
	require.NoError(t, v.Put(v.m, table.Get(), o.word(), 0))
	require.NoError(t, v.Set(v.m, keep.Get().Word(n).Ref(), o.word()))
	v.nursery()
	assert.Equal(t, 3, v.seen())
}

func TestAnOldReferenceMayBeSetToAYoungObject(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		// Enough rounds of writes that listing them all would take megabytes.
		for _, rounds := range []int{1, scaled(100_000, 5000)} {
			kept, lost := v.reference(refproc.Weak, 0), v.reference(refproc.Weak, 0)
			v.collect()
			live, dead, charged := v.cell(1), v.garbage(2), v.heap.Stats().Charged
			for range rounds {
				check(v.Set(v.m, kept.Get(), live.word()))
				check(v.Set(v.m, lost.Get(), dead))
			}
			assert.Less(t, v.heap.Stats().Charged, charged+8<<10)
			v.nursery()
			assert.Equal(t, 1, v.read(kept.Get()))
			assert.Equal(t, cleared, v.read(lost.Get()))
		}
	})
}

func TestWordsThatAreNoReferencesNeverDie(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		for _, w := range []gccore.Word{0, 8, 0x4009_21fb_5444_2d18, boxes.Box(gccore.Nil)} {
			queue, value := v.queue(refproc.InOrder), v.cell(3)
			weak, ephemeron := v.reference(refproc.Weak, w), v.keep(v.NewEphemeron(v.m, w, value.word()))
			keys, values := v.keep(v.NewWeakKeyTable(v.m)), v.keep(v.NewWeakValueTable(v.m))
			require.NoError(t, v.Put(v.m, keys.Get(), w, w))
			require.NoError(t, v.Put(v.m, values.Get(), w, w))
			v.finalize(w, queue)
			value.drop()
			v.nursery()
			v.collect()

			same := func(got gccore.Word, ok bool) { assert.True(t, ok && got == w, "%#x became %#x, %v", w, got, ok) }
			same(v.Get(weak.Get()))
			same(v.Get(ephemeron.Get()))
			same(v.Lookup(keys.Get(), w))
			same(v.Lookup(values.Get(), w))
			assert.Equal(t, 3, v.number(v.Value(ephemeron.Get())))
			assert.Empty(t, v.values(queue))
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestWhatBelongsToAnotherHeapIsRefused(t *testing.T) {
	v, other := newVM(t, gccore.Options{}), newVM(t, gccore.Options{})
	queue, table, e := v.queue(refproc.InOrder), v.keep(v.NewWeakKeyTable(v.m)), v.keep(v.NewEphemeron(v.m, 0, 0))
	require.NoError(t, v.Put(v.m, table.Get(), 1, 2))
	for _, bits := range []uint64{uint64(other.cell(0).word()), uint64(box(8)), uint64(box(0xdead_bee8))} {
		w := func() gccore.Word { return gccore.Word(bits) }
		for _, err := range []error{
			errorOf(v.NewReference(v.m, refproc.Weak, w())),
			errorOf(v.NewQueuedReference(v.m, refproc.Weak, 0, queue.Get(), w())),
			errorOf(v.NewEphemeron(v.m, w(), 0)),
			errorOf(v.NewEphemeron(v.m, 0, w())),
			errorOf(v.AddFinalizer(v.m, w(), queue.Get(), 0)),
			v.Set(v.m, e.Get(), w()),
			v.SetValue(v.m, e.Get(), w()),
			v.Put(v.m, table.Get(), w(), 0),
			v.Put(v.m, table.Get(), 0, w()),
			v.Add(v.m, table.Get(), 0, w()),
		} {
			assert.ErrorContains(t, err, "not an object of this heap")
		}
	}
	foreign := other.cell(0)
	_, found := v.Lookup(table.Get(), foreign.word())
	assert.False(t, found || v.Delete(table.Get(), foreign.word()))
	assert.ErrorContains(t, v.Put(v.m, must(other.NewWeakKeyTable(other.m)), 0, 0), "not an object of this heap")
	assert.ErrorContains(t, errorOf(v.NewReference(other.m, refproc.Weak, 0)), "another heap")
	assert.ErrorContains(t, errorOf(v.AddFinalizer(v.m, 0, other.queue(refproc.InOrder).Get(), 0)), "not an object of this heap")
	v.collect()
	assert.Equal(t, 1, v.Len(table.Get()))
}

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

// The heaps have the same layouts, so only its address gives an object away.
func TestAnotherHeapsObjectOrMutatorIsNamedAndHarmsNeither(t *testing.T) {
	type side struct {
		*vm
		kind                                      *refproc.Kind
		referent, queue, queued, ephemeron, table handle
	}
	var sides [2]side
	for i := range sides {
		v := newVM(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
		s := side{vm: v, referent: v.cell(i), queue: v.queue(refproc.InOrder), table: v.keep(v.NewWeakKeyTable(v.m))}
		s.kind = must(v.Define(refproc.Spec{Strength: refproc.Weak, Referent: inPayload{}}))
		s.queued = v.keep(v.NewQueuedReference(v.m, refproc.Soft, s.referent.word(), s.queue.Get(), 0))
		s.ephemeron = v.keep(v.NewEphemeron(v.m, s.referent.word(), 7))
		check(v.Put(v.m, s.table.Get(), s.referent.word(), 8))
		v.collect()
		sides[i] = s
	}
	v, other := sides[0], sides[1]

	for name, err := range map[string]error{
		"Enqueue":    panicOf(func() { v.Enqueue(v.m, other.queued.Get()) }),
		"Get":        panicOf(func() { v.Get(other.queued.Get()) }),
		"Clear":      panicOf(func() { v.Clear(other.ephemeron.Get()) }),
		"Value":      panicOf(func() { v.Value(other.ephemeron.Get()) }),
		"StrengthOf": panicOf(func() { v.StrengthOf(other.queued.Get()) }),
		"Poll":       panicOf(func() { v.Poll(other.queue.Get()) }),
		"Drain":      panicOf(func() { v.values(other.queue) }),
		"Lookup":     panicOf(func() { v.Lookup(other.table.Get(), other.referent.word()) }),
		"Find":       panicOf(func() { v.Find(other.table.Get(), 0, func(gccore.Word) bool { return true }) }),
		"Delete":     panicOf(func() { v.Delete(other.table.Get(), other.referent.word()) }),
		"Len":        panicOf(func() { v.Len(other.table.Get()) }),
		"Entries":    panicOf(func() { _ = maps.Collect(v.Entries(other.table)) }),
		"Touch":      panicOf(func() { v.kind.Touch(v.m, other.referent.Get(), 0) }),
		"Set":        v.Set(v.m, other.queued.Get(), 0),
		"SetValue":   v.SetValue(v.m, other.ephemeron.Get(), 0),
		"Close":      v.Close(v.m, other.queue.Get()),
		"Wait":       errorOf(v.Wait(t.Context(), v.m, other.queue.Get())),
	} {
		assert.ErrorContains(t, err, "not an object of this heap", name)
	}
	for name, err := range map[string]error{
		"Enqueue":      panicOf(func() { v.Enqueue(other.m, v.queued.Get()) }),
		"Touch":        panicOf(func() { v.kind.Touch(other.m, v.referent.Get(), 0) }),
		"Set":          v.Set(other.m, v.queued.Get(), 0),
		"SetValue":     v.SetValue(other.m, v.ephemeron.Get(), 0),
		"Put":          v.Put(other.m, v.table.Get(), 0, 0),
		"AddFinalizer": errorOf(v.AddFinalizer(other.m, 0, v.queue.Get(), 0)),
		"NewQueue":     errorOf(v.NewQueue(other.m, refproc.InOrder)),
		"Close":        v.Close(other.m, v.queue.Get()),
		"Wait":         errorOf(v.Wait(t.Context(), other.m, v.queue.Get())),
	} {
		assert.ErrorContains(t, err, "the mutator belongs to another heap", name)
	}

	for i, s := range sides {
		s.collect()
		assert.Equal(t, i, s.read(s.queued.Get()))
		assert.EqualValues(t, 7, s.Value(s.ephemeron.Get()))
		assert.Equal(t, map[gccore.Word]gccore.Word{s.referent.word(): 8}, maps.Collect(s.Entries(s.table)))
		assert.Empty(t, s.values(s.queue))
		assert.True(t, s.Enqueue(s.m, s.queued.Get()))
		assert.NoError(t, errorOf(s.AddFinalizer(s.m, 0, s.queue.Get(), 0)), "the queue is open")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	v := newVM(t, gccore.Options{})
	queue, cell := v.queue(refproc.InOrder), v.cell(0)
	assert.ErrorContains(t, errorOf(v.NewReference(v.m, refproc.Final, 0)), "not final")
	assert.ErrorContains(t, errorOf(v.NewQueue(v.m, 2)), "no order 2")
	assert.ErrorContains(t, errorOf(refproc.New(v.heap, refproc.Options{})), "already has a hook")
	assert.ErrorContains(t, errorOf(refproc.New(v.heap, refproc.Options{Encoding: gccore.Encoding{Mask: 8}})), "covers address bits")
	assert.ErrorContains(t, errorOf(v.Define(refproc.Spec{})), "needs a Referent")

	assert.ErrorContains(t, panicOf(func() { v.Get(queue.Get()) }), "is no reference: its type is queue")
	assert.ErrorContains(t, panicOf(func() { v.Len(cell.Get()) }), "is no table")
	assert.ErrorContains(t, panicOf(func() { v.Poll(gccore.Nil) }), "is no queue")
	assert.Equal(t, refproc.Other, v.TypeOf(cell.Get()))
}

func TestEveryConstructorKeepsItsArgumentsAcrossACollection(t *testing.T) {
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Every: 1, Move: true, Poison: true, Verify: true}})
	key, queue, table := v.cell(1), v.queue(refproc.InOrder), v.keep(v.NewWeakKeyTable(v.m))
	assert.Equal(t, 2, v.read(must(v.NewReference(v.m, refproc.Weak, v.garbage(2)))))
	for _, create := range []func(value gccore.Word) (gccore.Ref, error){
		func(w gccore.Word) (gccore.Ref, error) { return v.NewEphemeron(v.m, key.word(), w) },
		func(w gccore.Word) (gccore.Ref, error) {
			return v.NewQueuedReference(v.m, refproc.Soft, key.word(), queue.Get(), w)
		},
	} {
		r := v.keep(create(v.garbage(3)))
		v.collect()
		assert.Equal(t, 1, v.read(r.Get()))
		assert.Equal(t, 3, v.number(v.Value(r.Get())))
	}
	for i := range 40 {
		value := v.garbage(i)
		require.NoError(t, v.Put(v.m, table.Get(), gccore.Word(i), value))
	}
	for k, value := range v.Entries(table) {
		assert.EqualValues(t, k, v.number(value))
	}
	assert.Equal(t, 40, v.Len(table.Get()))
}

func TestCollectionsReportEachStrength(t *testing.T) {
	var log bytes.Buffer
	v := newVM(t, gccore.Options{Logger: zerolog.New(&log)})
	v.makeRoom()
	live, queue := v.cell(0), v.queue(refproc.InOrder)
	for s := range refproc.Phantom + 1 {
		v.reference(s, live.word())
		v.reference(s, v.garbage(0))
	}
	v.keep(v.NewEphemeron(v.m, v.garbage(0), 0))
	v.finalize(v.garbage(0), queue)
	v.collect()

	counts := map[string][2]int{}
	for _, tally := range v.heap.Stats().Last.References {
		counts[tally.Kind] = [2]int{tally.Seen, tally.Cleared}
	}
	assert.Equal(t, map[string][2]int{
		"soft": {2, 0}, "weak": {2, 1}, "long_weak": {2, 1}, "phantom": {2, 1}, "final": {1, 1}, "ephemeron": {1, 1},
	}, counts)
	assert.Contains(t, log.String(), `"weak":{"seen":2,"cleared":1,"time":`)
}

func TestListsAreChargedForAndGivenBack(t *testing.T) {
	v := newVM(t, gccore.Options{})
	const n = 100_000
	keep := v.array(n)
	for i := range n {
		v.store(keep, i, must(v.NewReference(v.m, refproc.Weak, 0)))
	}
	v.collect()
	assert.InDelta(t, 8*n, v.heap.Stats().Charged, n)
	keep.drop()
	v.collect()
	assert.Less(t, v.heap.Stats().Charged, 8<<10)
}

func TestResetForgetsEverything(t *testing.T) {
	v := newVM(t, gccore.Options{})
	v.reference(refproc.Weak, v.garbage(0))
	v.collect()
	v.finalize(0, v.queue(refproc.InOrder))
	v.m.Close()
	require.NoError(t, v.heap.Reset())
	assert.Zero(t, v.Cleared(refproc.Weak))

	v.m = must(v.heap.NewMutator("again"))
	r := v.reference(refproc.Weak, v.garbage(0))
	v.collect()
	assert.Equal(t, 1, v.seen())
	assert.Equal(t, cleared, v.read(r.Get()))
}
