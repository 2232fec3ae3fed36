package gccore_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

func TestAMutatorTakesTheLowestFreeIndex(t *testing.T) {
	heap, err := gccore.New(gccore.Options{})
	require.NoError(t, err)
	defer heap.Close()
	open := func(want int) *gccore.Mutator {
		m, err := heap.NewMutator("")
		require.NoError(t, err)
		t.Cleanup(m.Close)
		assert.Equal(t, want, m.Index())
		return m
	}
	first, _, third, _ := open(0), open(1), open(2), open(3)
	third.Close()
	first.Close()
	open(0)
	open(2)
	open(4)
}

func TestExclusiveStopsEveryOtherMutator(t *testing.T) {
	heap, err := gccore.New(gccore.Options{Plan: gccore.NoGC})
	require.NoError(t, err)
	defer heap.Close()
	var mutators sync.WaitGroup
	count := 0
	for range 4 {
		mutators.Go(func() {
			m, err := heap.NewMutator("")
			if assert.NoError(t, err) {
				defer m.Close()
				for range 100 {
					seen := count
					assert.NoError(t, m.Exclusive(func() { count++ }))
					assert.Greater(t, count, seen)
				}
			}
		})
	}
	mutators.Wait()
	assert.Equal(t, 400, count)
}

func TestPayloadWordIsChecked(t *testing.T) {
	heap, err := gccore.New(gccore.Options{Plan: gccore.SemiSpace})
	require.NoError(t, err)
	defer heap.Close()
	layout, err := heap.Define(gccore.LayoutSpec{})
	require.NoError(t, err)
	m, err := heap.NewMutator("")
	require.NoError(t, err)
	defer m.Close()

	var o gccore.Ref
	for _, slots := range []int{70_000, 0, 3} {
		o, err = m.AllocSized(layout, slots, 20)
		require.NoError(t, err)
		*o.PayloadWord(1) = 0x0101_0101_0101_0101
		assert.Equal(t, []byte{0, 1}, o.Bytes()[7:9])
		assert.PanicsWithError(t, "gccore: payload word 2 is out of range for an object of layout 1", func() { o.PayloadWord(2) })
	}
	m.Root(o)
	require.NoError(t, m.Collect())
	assert.Panics(t, func() { o.PayloadWord(0) }, "it has moved")
}
