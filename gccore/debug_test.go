package gccore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

func TestStressFromTheEnvironmentMakesAStaleRefFailAtOnce(t *testing.T) {
	t.Setenv("WEFT_GCDEBUG", "stress")
	eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
		unrooted := f.newNode(1)
		f.newNode(2)
		assert.ErrorContains(t, panicOf(func() { unrooted.Get(0) }), "stale Ref")
		assert.ErrorContains(t, panicOf(func() { unrooted.Bytes() }), "stale Ref")
		assert.ErrorContains(t, panicOf(func() { gccore.Hash(unrooted) }), "stale Ref")
	})
}

func TestStressCollectsAtEachCharge(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.Immix, Debug: gccore.Debug{Every: 1}})
	require.NoError(t, f.Charge(0))
	assert.Equal(t, 1, f.heap.Stats().Collections)
}

func TestTheEnvironmentSetsHowOftenToCollect(t *testing.T) {
	t.Setenv("WEFT_GCDEBUG", " stress, every=10\r\n")
	f := newFixture(t, gccore.Options{Plan: gccore.Immix})
	f.newList(100)
	assert.Equal(t, 10, f.heap.Stats().Collections)

	for _, bad := range []string{"verfiy", "every=", "every=-1", "5"} {
		t.Setenv("WEFT_GCDEBUG", bad)
		assert.ErrorContains(t, errorOf(gccore.New(gccore.Options{})), `WEFT_GCDEBUG has "`+bad)
	}
}

// A lazy sweep clears marks block by block, and these objects lie across blocks.
func TestVerifyAcceptsAHalfSweptHeap(t *testing.T) {
	markings := 0
	f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}, Debug: gccore.Debug{Verify: true}, OnCollect: func(c gccore.CollectionStats) {
		if c.Concurrent {
			markings++
		}
	}})
	const kept = 1000
	all := f.Root(must(f.AllocSized(f.node, kept, 0)))
	assert.NotPanics(t, func() {
		for i := 0; markings < 3; i++ {
			o := must(f.AllocSized(f.node, 0, 40_000+i*7919%40_000))
			f.Store(all.Get(), i*31%kept, o)
		}
	})
}

func TestVerifyNamesTheLayoutAndSlot(t *testing.T) {
	for want, mistake := range map[string]func(f *fixture, old gccore.Local){
		`missed write barrier: slot 1 of a "node"`: func(f *fixture, old gccore.Local) {
			young := f.newNode(0)
			old.Get().Init(1, young)
		},
		`stale Ref: slot 1 of a "node"`: func(f *fixture, old gccore.Local) {
			dead := f.newNode(0)
			check(f.Collect())
			f.Store(old.Get(), 1, dead)
		},
		`stale Ref: entry 1 of the scopes of mutator "main"`: func(f *fixture, old gccore.Local) {
			moved := old.Get()
			check(f.Collect())
			f.Root(moved)
		},
	} {
		f := newFixture(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
		old := f.Root(f.newNode(0))
		require.NoError(t, f.Collect())
		mistake(f, old)
		err := panicOf(func() { _ = f.CollectNursery() })
		assert.ErrorIs(t, err, gccore.ErrCorrupt)
		assert.ErrorContains(t, err, want)
	}
}
