package refproc_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

func TestAnEphemeronsValueDoesNotKeepItsKey(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		key := v.cell(1)
		e := v.keep(v.NewEphemeron(v.m, key.word(), 0))
		v.collect()
		value := v.garbage(2)
		value.Ref().InitWord(0, key.word())
		require.NoError(t, v.SetValue(v.m, e.Get(), value))
		v.nursery()
		v.collect()
		assert.Equal(t, key.word(), v.Value(e.Get()).Ref().Word(0))

		key.drop()
		v.collect()
		assert.Equal(t, cleared, v.read(e.Get()))
		require.NoError(t, v.SetValue(v.m, e.Get(), 5))
		assert.Zero(t, v.Value(e.Get()))
	})
}

func TestAChainOfEphemeronsHoldsInAnyOrder(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const n = 2000
		keys, holders, table := v.array(n+1), v.array(n), v.keep(v.NewWeakKeyTable(v.m))
		for i := range n + 1 {
			v.store(keys, i, v.newCell(i))
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
			if key, value := keys.Get().Word(i), keys.Get().Word(i+1); i%2 == 0 {
				v.store(holders, i, must(v.NewEphemeron(v.m, key, value)))
			} else {
				require.NoError(t, v.Put(v.m, table.Get(), key, value))
			}
		}
		first := v.keep(keys.Get().Word(0).Ref(), nil)
		keys.drop()
		v.nursery()
		v.collect()
		last, _ := v.Lookup(table.Get(), v.Value(holders.Get().Word(n-2).Ref()))
		assert.Equal(t, n, v.number(last))
		assert.Zero(t, v.Cleared(refproc.Ephemeron))

		first.drop()
		v.collect()
		assert.Equal(t, n, v.Cleared(refproc.Ephemeron))
		assert.Zero(t, v.Len(table.Get()))
	})
}

// Keys and values of every age come and go, across many resizes of an old table.
func TestTablesMatchAMap(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const population = 300
		r := rand.New(rand.NewPCG(3, 4))
		objects := v.array(population)
		byKey, byValue := v.keep(v.NewWeakKeyTable(v.m)), v.keep(v.NewWeakValueTable(v.m))
		model := map[int]int{} // from an object's place to the number of its partner
		for i := range population {
			v.store(objects, i, v.newCell(i))
		}
		for step := range scaled(4000, 600) {
			switch i, action := r.IntN(population), r.IntN(200); {
			case action < 100:
				partner := v.cell(step)
				require.NoError(t, v.Put(v.m, byKey.Get(), objects.Get().Word(i), partner.word()))
				require.NoError(t, v.Put(v.m, byValue.Get(), partner.word(), objects.Get().Word(i)))
				if _, had := model[i]; had {
					v.deleteValue(byValue, objects.Get().Word(i), partner.word())
				}
				model[i] = step
				partner.drop()
			case action < 130:
				_, had := model[i]
				require.Equal(t, had, v.Delete(byKey.Get(), objects.Get().Word(i)))
				v.deleteValue(byValue, objects.Get().Word(i), 0)
				delete(model, i)
			case action < 195:
				v.store(objects, i, v.newCell(i))
				delete(model, i)
			case action < 199:
				v.nursery()
			default:
				v.collect()
				require.Equal(t, len(model), v.Len(byKey.Get()))
				require.Equal(t, len(model), v.Len(byValue.Get()))
				for i, want := range model {
					partner, _ := v.Lookup(byKey.Get(), objects.Get().Word(i))
					require.Equal(t, want, v.number(partner))
					back, _ := v.Lookup(byValue.Get(), partner)
					require.Equal(t, objects.Get().Word(i), back)
				}
			}
		}
	})
}

// deleteValue removes the entries that hold value, but for one key.
func (v *vm) deleteValue(table handle, value, except gccore.Word) {
	for k, w := range v.Entries(table) {
		if w == value && k != except {
			v.Delete(table.Get(), k)
		}
	}
}

func TestYoungKeysDieYoungInAnOldTable(t *testing.T) {
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
	v.makeRoom()
	table := v.keep(v.NewWeakKeyTable(v.m))
	var kept []handle
	for round := range 20 {
		for range 10 * round {
			key := v.cell(len(kept))
			kept = append(kept, key)
			require.NoError(t, v.Put(v.m, table.Get(), key.word(), key.word()))
			doomed := v.garbage(0)
			require.NoError(t, v.Put(v.m, table.Get(), doomed, 0))
		}
		v.nursery()
		require.Equal(t, len(kept), v.Len(table.Get()))
	}
	for _, key := range kept {
		value, _ := v.Lookup(table.Get(), key.word())
		require.Equal(t, key.word(), value)
	}
}

func (v *vm) intern(table handle, number int) gccore.Word {
	hash := uint64(number % 3)
	if w, ok := v.Find(table.Get(), hash, func(w gccore.Word) bool { return v.number(w) == number }); ok {
		return w
	}
	o := v.cell(number)
	defer o.drop()
	require.NoError(v.t, v.Add(v.m, table.Get(), hash, o.word()))
	return o.word()
}

func TestAnInternedObjectThatIsRevivedStaysTheOnlyOne(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		table, queue := v.keep(v.NewWeakValueTable(v.m)), v.queue(refproc.InOrder)
		for i := range 20 {
			v.intern(table, i)
		}
		v.finalize(v.intern(table, 7), queue)
		assert.Equal(t, 20, v.Len(table.Get()))
		v.collect()
		assert.Equal(t, 1, v.Len(table.Get()))
		again := v.intern(table, 7)
		assert.Equal(t, v.take(queue).Object, again)
		v.collect()
		assert.Zero(t, v.Len(table.Get()))
	})
}

func TestALoopOverEntriesMayCollectAndAdd(t *testing.T) {
	v := newVM(t, gccore.Options{Plan: gccore.SemiSpace, Debug: gccore.Debug{Poison: true}})
	table := v.keep(v.NewWeakKeyTable(v.m))
	for range v.Entries(table) {
		t.Fatal("a new table is empty")
	}
	for i := range 10 {
		key := v.cell(i)
		require.NoError(t, v.Put(v.m, table.Get(), key.word(), 0))
	}
	var got []int
	for key := range v.Entries(table) {
		got = append(got, v.number(key))
		require.NoError(t, v.Put(v.m, table.Get(), key, 1))
		if len(got) <= 10 {
			later := v.cell(9 + len(got))
			require.NoError(t, v.Put(v.m, table.Get(), later.word(), 0))
		}
		v.collect()
	}
	assert.Equal(t, upTo(20), got)
}

func TestAFullHeapLeavesATableIntactAndAnEmptiedOneShrinks(t *testing.T) {
	v := newVM(t, gccore.Options{Limit: 1 << 20})
	table := v.keep(v.NewWeakKeyTable(v.m))
	var n gccore.Word
	var err error
	for ; err == nil; n++ {
		err = v.Put(v.m, table.Get(), n, n+1)
	}
	require.ErrorIs(t, err, gccore.ErrOutOfMemory)
	require.EqualValues(t, n-1, v.Len(table.Get()))
	for key := range n - 1 {
		value, _ := v.Lookup(table.Get(), key)
		require.Equal(t, key+1, value)
		require.True(t, v.Delete(table.Get(), key))
	}
	require.NoError(t, v.Put(v.m, table.Get(), 0, 0))
	v.collect()
	assert.Less(t, v.heap.Stats().Last.Survived, 1<<10)
}

// The heap has no room for another page of entries, nor for a larger index. Too few entries die for the table to shrink.
func TestAFullHeapLetsATableReuseTheRoomOfItsDeadEntries(t *testing.T) {
	const n, rounds = 1 << 14, 3
	for _, plan := range collectingPlans {
		v := newVM(t, gccore.Options{Plan: plan, Limit: 6 << 20, Debug: gccore.Debug{Move: true, Poison: true}})
		table, keys, later := v.keep(v.NewWeakKeyTable(v.m)), v.array(n), v.array(n)
		put := func(i int) error { return v.Put(v.m, table.Get(), keys.Get().Word(i), gccore.Word(i)) }
		for i := range n {
			v.store(keys, i, v.newCell(i))
			v.store(later, i, v.newCell(i))
			require.NoError(t, put(i))
		}
		for round := range rounds {
			for i := round; i < n; i += 5 {
				v.store(keys, i, later.slot(i).Ref())
			}
			for err := error(nil); err == nil; {
				var ballast gccore.Ref
				ballast, err = v.m.AllocSized(v.cells, 0, 20<<10)
				v.m.Root(ballast)
			}
			for i := round; i < n; i += 5 {
				require.NoError(t, put(i), plan)
			}
			require.Equal(t, n, v.Len(table.Get()))
			for i := range n {
				value, _ := v.Lookup(table.Get(), keys.Get().Word(i))
				require.EqualValues(t, i, value)
			}
		}
	}
}
