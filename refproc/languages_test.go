package refproc_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

// These tests check the mappings in docs/references.md.

func TestJava(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const weak, phantom, cleaner, byHand = 1, 2, 3, 4
		o, queue, finalizers := v.cell(1), v.queue(refproc.InOrder), v.queue(refproc.InOrder)
		queued := func(s refproc.Strength, name gccore.Word) handle {
			return v.keep(v.NewQueuedReference(v.m, s, o.word(), queue.Get(), name))
		}
		soft, jni := v.reference(refproc.Soft, o.word()), v.reference(refproc.LongWeak, o.word())
		queued(refproc.Weak, weak)
		queued(refproc.Phantom, phantom)
		must(v.AddCleanup(v.m, o.word(), queue.Get(), cleaner))
		// A Cleaner's actions outlive it, so its queue cannot be left to it.
		unrooted := v.queue(refproc.InOrder)
		lost := must(v.AddCleanup(v.m, o.word(), unrooted.Get(), cleaner))
		unrooted.drop()
		v.finalize(o.word(), finalizers)
		v.collect()

		assert.False(t, lost.Cancel(), "it went with its queue")

		r := queued(refproc.Weak, byHand)
		assert.True(t, v.Enqueue(v.m, r.Get()))
		assert.False(t, v.Enqueue(v.m, r.Get()))
		assert.Equal(t, cleared, v.read(r.Get()))
		r.drop()
		v.nursery()
		assert.Equal(t, []gccore.Word{byHand}, v.values(queue))

		// Softly reachable: nothing weaker is cleared.
		o.drop()
		v.collect()
		assert.Empty(t, v.values(queue))
		assert.False(t, v.Enqueue(v.m, soft.Get()), "it has no queue, and is only cleared")

		// Weakly reachable: weak references go, and finalize() stores the object.
		v.collect()
		assert.Equal(t, []gccore.Word{weak}, v.values(queue))
		o.Set(v.take(finalizers).Object.Ref())
		v.collect()
		assert.Equal(t, 1, v.read(jni.Get()))
		assert.Empty(t, v.values(queue))

		// Phantom reachable, without a second finalize().
		o.drop()
		v.collect()
		assert.ElementsMatch(t, []gccore.Word{phantom, cleaner}, v.values(queue))
		assert.Equal(t, cleared, v.read(jni.Get()))
		assert.Empty(t, v.values(finalizers))
	})
}

func TestJavaScript(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		target, weakMap := v.cell(1), v.keep(v.NewWeakKeyTable(v.m))
		registry, deadRegistry := v.queue(refproc.InOrder), v.queue(refproc.InOrder)
		weakRef := v.reference(refproc.Weak, target.word())
		require.NoError(t, v.Put(v.m, weakMap.Get(), target.word(), target.word()))
		held := v.garbage(2)
		must(v.AddCleanup(v.m, target.word(), registry.Get(), held))
		unregistered := must(v.AddCleanup(v.m, target.word(), registry.Get(), 0))
		must(v.AddCleanup(v.m, target.word(), deadRegistry.Get(), 0))
		deadRegistry.drop()

		// What deref() returns lasts until the job ends.
		job := v.m.Scope()
		w, _ := v.Get(weakRef.Get())
		v.m.RootWord(boxes, w)
		target.drop()
		v.collect()
		assert.Equal(t, 1, v.read(weakRef.Get()))
		assert.Equal(t, 1, v.Len(weakMap.Get()))
		job.Close()

		// All three see the death in one collection, and unregister() works after it.
		v.collect()
		assert.Equal(t, cleared, v.read(weakRef.Get()))
		assert.Zero(t, v.Len(weakMap.Get()))
		assert.Equal(t, 2, v.Cleared(refproc.Final))
		unregistered.Cancel()
		assert.Equal(t, 2, v.number(v.take(registry).Value))
		assert.Empty(t, v.values(registry))
	})
}

func TestLua(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		// The VM keeps a flag in each object, so that it is finalized once for any number of metatables.
		const marked = 1
		toBeFinalized := v.queue(refproc.Reversed)
		setMetatable := func(o handle) {
			if o.Get().Word(0) != marked {
				v.m.StoreWord(o.Get(), 0, marked)
				v.finalize(o.word(), toBeFinalized)
			}
		}
		objects := []handle{v.cell(1), v.cell(2), v.cell(3), v.cell(4)}
		for _, o := range slices.Concat(objects, objects) {
			setMetatable(o)
		}
		first, property := objects[0], v.cell(9)
		withMode := func(w refproc.Weakness, key, value handle) handle {
			table := v.keep(v.NewTable(v.m))
			require.NoError(t, v.Put(v.m, table.Get(), key.word(), value.word()))
			text := v.text(7)
			require.NoError(t, v.Put(v.m, table.Get(), text, text))
			require.NoError(t, v.SetWeakness(v.m, table.Get(), w))
			return table
		}
		k := withMode(refproc.WeakKeys, first, property)
		values, kv := withMode(refproc.WeakValues, objects[2], first), withMode(refproc.WeakKeysAndValues, objects[2], first)

		// Finalizers run in reverse. They find their object as a key, but not as a value. Strings stay.
		first.drop()
		objects[1].drop()
		property.drop()
		v.collect()
		assert.Equal(t, 2, v.number(v.take(toBeFinalized).Object))
		revived := v.take(toBeFinalized).Object
		found, _ := v.Lookup(k.Get(), revived)
		assert.Equal(t, 9, v.number(found))
		assert.Equal(t, []int{2, 1, 1}, []int{v.Len(k.Get()), v.Len(values.Get()), v.Len(kv.Get())})
		v.collect()
		for _, table := range []handle{k, values, kv} {
			found, _ = v.LookupText(table.Get(), "7")
			assert.Equal(t, "7", string(v.strings.Bytes(found.Ref())))
			assert.Equal(t, 1, v.Len(table.Get()))
		}

		// Closing the state finalizes the rest, and marking has no more effect.
		require.NoError(t, v.Close(v.m, toBeFinalized.Get()))
		assert.ErrorIs(t, errorOf(v.AddFinalizer(v.m, objects[2].word(), toBeFinalized.Get(), 0)), refproc.ErrQueueClosed)
		assert.Equal(t, []int{4, 3}, v.finalized(toBeFinalized))
	})
}
