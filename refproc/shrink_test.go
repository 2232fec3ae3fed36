package refproc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

// entryBytes is what the guide gives for each entry that a weak table has room for, without its index.
const entryBytes = 32 + 28

// A keyedTable is a weak table whose keys are in an array. The value of each key is its number.
type keyedTable struct {
	*vm
	table, keys handle
}

func (v *vm) newKeyedTable(keys int) keyedTable {
	return keyedTable{v, v.keep(v.NewWeakKeyTable(v.m)), v.array(keys)}
}

// add puts n new keys in the table. Each takes the place of an earlier one once the array is full.
func (k keyedTable) add(n int) {
	for i := range n {
		key := k.newCell(i)
		k.store(k.keys, i%k.keys.Get().Len(), key)
		check(k.Put(k.m, k.table.Get(), box(key), gccore.Word(i)))
	}
}

// dropEvery drops one key in n, and returns how many that is.
func (k keyedTable) dropEvery(n int) (dropped int) {
	for i := 0; i < k.keys.Get().Len(); i += n {
		k.m.StoreWord(k.keys.Get(), i, 0)
		dropped++
	}
	return dropped
}

func (k keyedTable) requireIntact() {
	for i := range k.keys.Get().Len() {
		if key := k.keys.Get().Word(i); key != 0 {
			if value, _ := k.Lookup(k.table.Get(), key); int(value) != k.number(key) {
				require.FailNow(k.t, "wrong value", "key %d has %d", k.number(key), value)
			}
		}
	}
}

func TestOneCollectionGivesBackTheRoomOfTheEntriesThatItRemoves(t *testing.T) {
	const n = 1 << 15
	for _, plan := range collectingPlans {
		v := newVM(t, gccore.Options{Plan: plan, Debug: gccore.Debug{Poison: true, Verify: true}})
		k := v.newKeyedTable(n)
		k.add(n)
		v.collect()
		before, dropped := v.heap.Stats().Last.Used, k.dropEvery(2)
		if v.collect(); plan == gccore.SemiSpace { // its collections cannot take a visit back
			v.collect()
		}
		assert.Less(t, v.heap.Stats().Last.Used, before-dropped*entryBytes, plan)
		assert.Equal(t, n-dropped, v.Len(k.table.Get()))
		k.requireIntact()
	}
}

// Shrinking takes time for every entry, which a short pause does not have unless it removes as many.
func TestAMarkingShrinksATableOnlyIfItRemovesMuchOfIt(t *testing.T) {
	const n = 1 << 16
	v := newWatchedVM(t)
	v.ballast(16 << 20)
	k := v.newKeyedTable(n)
	k.add(n)
	v.collect()
	charged := v.heap.Stats().Charged
	for i := 1; i < n; i += 3 {
		require.True(t, v.Delete(k.table.Get(), k.keys.Get().Word(i)))
		v.m.StoreWord(k.keys.Get(), i, 0)
	}
	k.dropEvery(30)
	v.finishMarking(func() {})
	assert.InDelta(t, charged, v.heap.Stats().Charged, n)

	k.dropEvery(3)
	v.finishMarking(func() {})
	assert.Less(t, v.heap.Stats().Charged, charged/2)
	k.requireIntact()
}

func TestShrinkingATableTakesNoTimeForOtherHolders(t *testing.T) {
	const n = 4 * container.PageEntries
	v := newWatchedVM(t)
	v.ballast(16 << 20)
	asked := 0
	kind := must(v.Define(refproc.Spec{Strength: refproc.Weak, Referent: noReferents{}, Len: func(gccore.Ref) int { asked++; return 0 }}))
	require.NoError(t, kind.Register(v.m, v.cell(0).Get()))
	k := v.newKeyedTable(n)
	k.add(n)
	v.collect()
	charged := v.heap.Stats().Charged
	k.dropEvery(2)
	asked = 0
	v.finishMarking(func() {})
	require.Less(t, v.heap.Stats().Charged, charged-n/2*16, "the table has not shrunk")
	assert.Equal(t, 1, asked, "one step of the marking settles the holder")
}

type noReferents struct{}

func (noReferents) Get(gccore.Ref, int) gccore.Ref  { return gccore.Nil }
func (noReferents) Set(gccore.Ref, int, gccore.Ref) {}
func (noReferents) Clear(gccore.Ref, int)           {}

// Each key lives long enough to grow old, so entries are most of what each marking finds dead.
func TestChurnInAWeakTableNeitherInflatesTheHeapNorStopsItForLong(t *testing.T) {
	for _, limit := range []int{0, 32 << 20} {
		used, markings, whole := 0, 0, 0
		v := newVM(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}, OnCollect: func(c gccore.CollectionStats) {
			if used = max(used, c.Used); c.Concurrent {
				markings++
			} else if c.Kind != gccore.Nursery && markings > 0 {
				whole++
			}
		}})
		k := v.newKeyedTable(100_000)
		k.add(scaled(3_000_000, 1_000_000))
		k.requireIntact()
		assert.Less(t, used, 56<<20)
		assert.Greater(t, markings, 1)
		assert.Zero(t, whole)
	}
}

// A marking keeps what it has reached, and so may keep a directory of pages that its table has outgrown since.
func TestAnOutgrownDirectoryDoesNotReferToFreedPages(t *testing.T) {
	const n = 4 * container.PageEntries
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Poison: true, Verify: true}})
	k := v.newKeyedTable(n)
	k.add(n)
	directory := v.keep(k.table.Get().Get(0), nil)
	check(v.Put(v.m, k.table.Get(), 0, 0))
	require.NotEqual(t, directory.Get(), k.table.Get().Get(0))
	k.dropEvery(1)
	assert.NotPanics(t, v.collect)
}
