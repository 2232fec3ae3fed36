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

func newTables(t *testing.T) (*Tables, *gccore.Mutator) {
	heap, err := gccore.New(gccore.Options{})
	require.NoError(t, err)
	t.Cleanup(heap.Close)
	ts, err := NewTables(heap, gccore.Encoding{Mask: 1}, nil)
	require.NoError(t, err)
	m, err := heap.NewMutator("test")
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return ts, m
}

func TestTakingTheOldestEntryPassesNoTombstoneEvenDuringARebuild(t *testing.T) {
	ts, m := newTables(t)
	o, err := ts.NewTable(m)
	require.NoError(t, err)
	root := m.Root(o)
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
		ts.Delete(root.Get(), key)
		require.Equal(t, state.first, state.seek(state.first))
	}
}

func TestNoPatternOfKeysMakesSearchesLong(t *testing.T) {
	const n = 1 << 15
	ts, m := newTables(t)
	for shift := 1; shift <= 49; shift += 4 {
		o, err := ts.NewTable(m)
		require.NoError(t, err)
		root := m.Root(o)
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
