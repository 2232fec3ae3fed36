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

func TestNoPatternOfKeysMakesSearchesLong(t *testing.T) {
	const n = 1 << 15
	heap, err := gccore.New(gccore.Options{})
	require.NoError(t, err)
	defer heap.Close()
	ts, err := NewTables(heap, gccore.Encoding{Mask: 1}, nil)
	require.NoError(t, err)
	m, err := heap.NewMutator("test")
	require.NoError(t, err)
	defer m.Close()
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
