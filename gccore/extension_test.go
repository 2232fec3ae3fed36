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
