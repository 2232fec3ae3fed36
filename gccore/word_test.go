package gccore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

func TestAWordLocalKeepsTagsAndImmediates(t *testing.T) {
	heap, err := gccore.New(gccore.Options{Plan: gccore.SemiSpace, Debug: gccore.Debug{Poison: true, Verify: true}})
	require.NoError(t, err)
	defer heap.Close()
	cell, err := heap.Define(gccore.LayoutSpec{Name: "cell", Bytes: 1})
	require.NoError(t, err)
	m, err := heap.NewMutator("main")
	require.NoError(t, err)
	defer m.Close()

	const tags, immediate = 0xbeef<<48 | 6, 0x123456789
	even := gccore.Encoding{Mask: 1}
	o, err := m.Alloc(cell)
	require.NoError(t, err)
	o.Bytes()[0] = 42

	defer m.Scope().Close()
	m.Root(gccore.Nil)
	a, b := m.RootWord(even, gccore.Word(o)|tags), m.RootWord(even, immediate)
	for range 2 {
		before := a.Get()
		require.NoError(t, m.Collect())
		assert.NotEqual(t, before, a.Get(), "the object moves")
		assert.EqualValues(t, 42, a.Get().Ref().Bytes()[0])
		assert.EqualValues(t, uint64(tags), a.Get()&^gccore.Word(a.Get().Ref()))
		assert.EqualValues(t, immediate, b.Get())

		b.Set(a.Get())
		a.Set(immediate)
		a, b = b, a
	}
}
