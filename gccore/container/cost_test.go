package container

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

// longestRun returns the most adjacent cells that are in use, which bounds any search.
func longestRun(t *table) (longest int) {
	run := 0
	for at := range t.mask + 1 {
		if run++; *(index{t.index, t.mask}).cell(at) == 0 {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func newTables(t *testing.T, o gccore.Options) (*Tables, *gccore.Mutator) {
	heap, err := gccore.New(o)
	require.NoError(t, err)
	t.Cleanup(heap.Close)
	ts, err := NewTables(heap, gccore.Encoding{Mask: 1}, nil)
	require.NoError(t, err)
	m, err := heap.NewMutator("test")
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return ts, m
}

func newTable(t *testing.T, ts *Tables, m *gccore.Mutator) gccore.Local {
	o, err := ts.NewTable(m)
	require.NoError(t, err)
	return m.Root(o)
}

func TestTakingTheOldestEntryPassesNoTombstoneEvenDuringARebuild(t *testing.T) {
	ts, m := newTables(t, gccore.Options{})
	root := newTable(t, ts, m)
	for key := gccore.Word(1); key <= 2*3000+1 || rooted(root).read == 0; key += 2 {
		require.NoError(t, ts.Put(m, root.Get(), key, 1))
		if key == 2*3000+1 {
			for early := gccore.Word(1); early < key; early += 2 {
				ts.Delete(root.Get(), early)
			}
			rooted(root).limit = rooted(root).used // or the next key would shrink it at once
		}
	}
	for state := rooted(root); state.live > 1; {
		key, _, _ := ts.First(root.Get())
		require.Equal(t, state.first, state.seek(state.first))
		ts.Delete(root.Get(), key)
	}
}

func TestNoPatternOfKeysMakesSearchesLong(t *testing.T) {
	const n = 1 << 15
	ts, m := newTables(t, gccore.Options{})
	for shift := 1; shift <= 49; shift += 4 {
		root := newTable(t, ts, m)
		for i := range gccore.Word(n) {
			require.NoError(t, ts.Put(m, root.Get(), i<<shift|1, 1))
		}
		for range n / 2 { // one key, again and again
			ts.Delete(root.Get(), 1)
			require.NoError(t, ts.Put(m, root.Get(), 1, 1))
		}
		// In a table that is half full, a run of 200 has a chance of less than one in 10¹⁰.
		assert.Less(t, longestRun(rooted(root)), 200, "keys that differ from bit %d on", shift)
	}
}

// A rebuild that runs out of memory is given up, and the keys that were added meanwhile stay in
// the old index. If that were to fill, a search would never end.
func TestRebuildsThatRunOutOfMemoryDoNotFillTheIndex(t *testing.T) {
	const piece = 32 << 10
	ts, m := newTables(t, gccore.Options{Limit: 8 << 20})
	root, key := newTable(t, ts, m), gccore.Word(1)
	for ; rooted(root).used < 32<<10; key += 2 {
		require.NoError(t, ts.Put(m, root.Get(), key, 1))
	}
	for full := false; !full; {
		full = m.Charge(piece) != nil
	}
	for mask := rooted(root).mask; rooted(root).mask == mask; key += 2 {
		require.Less(t, rooted(root).used, mask/8*7)
		if err := ts.Put(m, root.Get(), key, 1); err != nil {
			require.ErrorIs(t, err, gccore.ErrOutOfMemory)
			ts.heap.Memory().Reserve(-piece)
		} else if key%100 == 1 {
			ts.Delete(root.Get(), key)
		}
	}
}

func TestATableWithNoMemoryForItsNextIndexReusesATombstone(t *testing.T) {
	ts, m := newTables(t, gccore.Options{Limit: 8 << 20})
	root, key := newTable(t, ts, m), gccore.Word(1)
	for ; rooted(root).used < 32<<10 || rooted(root).ready < 2; key += 2 {
		require.NoError(t, ts.Put(m, root.Get(), key, 1))
	}
	ts.heap.Memory().Reserve(8 << 20) // so that what the rebuild gives up is no help
	for ts.Put(m, root.Get(), key, 1) == nil {
		key += 2
	}
	require.True(t, ts.Delete(root.Get(), 1))
	assert.NoError(t, ts.Put(m, root.Get(), key, 1))
}

// The entries go as those of a weak table do in a collection.
func TestWalksPassTheTombstonesAtEitherEndOnlyOnce(t *testing.T) {
	const n, kept = 1000, 500
	ts, m := newTables(t, gccore.Options{})
	root := newTable(t, ts, m)
	for i := range gccore.Word(n) {
		require.NoError(t, ts.Put(m, root.Get(), i<<1|1, 1))
	}
	state := rooted(root)
	for i := range uint32(n) {
		if i != kept {
			makeTombstone(state.pair(i), state.meta(i))
			state.live--
		}
	}
	var c Cursor
	key, _, _ := ts.Next(root.Get(), &c)
	assert.EqualValues(t, kept<<1|1, key)
	assert.EqualValues(t, kept, state.first)
	_, _, ok := ts.Next(root.Get(), &c)
	assert.False(t, ok)
	assert.EqualValues(t, n-1, c[numberWord])
	require.NoError(t, ts.Put(m, root.Get(), 1, 1))
	key, _, _ = ts.Next(root.Get(), &c)
	assert.EqualValues(t, 1, key, "the cursor still comes to a new entry")
}

// A queue's table is half tombstones when its rebuild starts. Passing them again after each step
// would be quadratic.
func TestARebuildDoesNotForgetWhereTheOldestEntryIs(t *testing.T) {
	const size = 20_000
	ts, m := newTables(t, gccore.Options{})
	root, passed := newTable(t, ts, m), 0
	for i := range gccore.Word(10 * size) {
		require.NoError(t, ts.Put(m, root.Get(), i<<1|1, 1))
		if state := rooted(root); i >= size {
			from := state.first
			if from >= state.write {
				from = max(from, state.read)
			}
			key, _, _ := ts.First(root.Get())
			require.Equal(t, (i-size)<<1|1, key)
			ts.Delete(root.Get(), key)
			passed += int(state.first - from)
		}
	}
	assert.Less(t, passed, 2*10*size)
}
