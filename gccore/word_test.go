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

func TestTaggedWordsWorkInEveryKindOfRoot(t *testing.T) {
	type value int64
	const tags, immediate = 0xabcd<<48 | 6, 0x1235
	odd := gccore.Encoding{Mask: 1}
	eachPlan(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true, Verify: true}}, func(t *testing.T, f *fixture) {
		stack, scanned := []value{immediate, 0}, []value{immediate, 0}
		must(f.heap.AddRoots(gccore.Roots{Encoding: odd, Stack: func() []gccore.Word { return gccore.Words(stack) }}))
		must(f.heap.AddRoots(gccore.Roots{Scan: func(visit func(gccore.Ref) gccore.Ref) { odd.VisitAll(gccore.Words(scanned), visit) }}))
		global := must(f.NewWordGlobal(odd, immediate))
		check(f.Collect())
		assert.Equal(t, []gccore.Word{immediate, immediate, immediate}, []gccore.Word{global.Get(), gccore.Word(stack[0]), gccore.Word(scanned[0])})

		global.Set(gccore.Word(f.newNode(0)) | tags)
		stack[1] = value(gccore.Word(f.newNode(1)) | tags)
		scanned[1] = value(gccore.Word(f.newNode(2)) | tags)
		for _, collect := range []func() error{f.CollectNursery, f.Collect} {
			check(collect())
			for i, w := range []gccore.Word{global.Get(), gccore.Word(stack[1]), gccore.Word(scanned[1])} {
				assert.Equal(t, gccore.Word(tags), w.WithRef(gccore.Nil))
				assert.Equal(t, i, *number(w.Ref()))
			}
		}
		global.Release()
		assert.Zero(t, global.Get())
		assert.ErrorContains(t, errorOf(f.NewWordGlobal(gccore.Encoding{Mask: 8}, 0)), "covers address bits")
	})
}

func TestFillingSlotsRunsTheBarrier(t *testing.T) {
	f := newFixture(t, gccore.Options{Debug: gccore.Debug{Poison: true, Verify: true}})
	for _, l := range []*gccore.Layout{f.node, f.define(gccore.LayoutSpec{Scan: scanSlots})} {
		for _, c := range [][2]int{{10, 8}, {5000, 3}, {5000, 4998}} {
			slots, n := c[0], c[1]
			old := f.Root(must(f.AllocSized(l, slots, 0)))
			check(f.Collect())
			young := f.newNode(7)
			f.FillSlots(old.Get(), 1, n, gccore.Word(young))
			check(f.CollectNursery())
			o := old.Get()
			assert.Equal(t, [2]gccore.Ref{}, [2]gccore.Ref{o.Get(0), o.Get(n + 1)})
			assert.Equal(t, [2]int{7, 7}, [2]int{*number(o.Get(1)), *number(o.Get(n))})
			assert.ErrorContains(t, panicOf(func() { f.FillSlots(o, 1, slots, 0) }), "cannot fill")
		}
	}
}
