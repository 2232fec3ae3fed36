package refproc_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

func TestSoftReferencesLastWhileThereIsRoom(t *testing.T) {
	for _, limit := range []int{0, 8 << 20} {
		v := newVM(t, gccore.Options{Limit: limit})
		// Each is reachable only through the one before.
		chain := v.reference(refproc.Soft, v.garbage(42))
		for range 1000 {
			chain.Set(must(v.NewReference(v.m, refproc.Soft, chain.word())))
		}
		// Garbage that lives long enough to be promoted fills the heap many times.
		recent := v.array(20_000)
		for i := range scaled(1_000_000, 100_000) {
			v.store(recent, i%20_000, v.newCell(i))
		}
		v.collect()
		r := chain.Get()
		for range 1000 {
			w, ok := v.Get(r)
			require.True(t, ok)
			r = w.Ref()
		}
		assert.Equal(t, 42, v.read(r))
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	const limit, hot = 8 << 20, 3
	sizes := []int{20_000, 256 << 10, 1000}
	for _, plan := range collectingPlans {
		for _, size := range sizes[:scaled(3, 2)] {
			t.Run(fmt.Sprint(plan, ",", size), func(t *testing.T) {
				v := newVM(t, gccore.Options{Plan: plan, Limit: limit})
				n := 4 * limit / size
				cache := v.array(n)
				alive := func(i int) bool { return v.read(cache.Get().Word(i).Ref()) != cleared }
				for i := range n {
					blob := must(v.m.AllocSized(v.cells, 0, size))
					v.store(cache, i, must(v.NewReference(v.m, refproc.Soft, box(blob))))
					for j := range min(i, hot) {
						if !alive(j) {
							t.Fatalf("entry %d is in constant use, but went at %d", j, i)
						}
					}
				}
				first := hot
				for !alive(first) {
					first++
				}
				for i := first; i < n; i++ {
					require.True(t, alive(i), "%d went before %d", i, first)
				}
				assert.Equal(t, first-hot, v.Cleared(refproc.Soft))
				assert.Greater(t, (n-first+hot)*size, limit/8, "most of the cache should stay")
			})
		}
	}
}

func TestAllSoftReferencesGoBeforeTheHeapIsExhausted(t *testing.T) {
	for _, plan := range collectingPlans {
		never := func(int, int) float64 { return 0 }
		v := newVMWith(t, gccore.Options{Plan: plan, Limit: 1 << 20}, refproc.Options{Encoding: boxes, SoftPolicy: never})
		list := v.cell(1)
		strongly, softly := v.reference(refproc.Soft, list.word()), v.reference(refproc.Soft, v.garbage(2))
		for {
			o, err := v.m.Alloc(v.cells)
			if errors.Is(err, gccore.ErrOutOfMemory) {
				break
			}
			o.InitWord(0, list.word())
			list.Set(o)
		}
		assert.Equal(t, 1, v.read(strongly.Get()))
		assert.Equal(t, cleared, v.read(softly.Get()))
		assert.ErrorIs(t, errorOf(v.m.AllocSized(v.cells, 0, 200<<10)), gccore.ErrOutOfMemory)

		list.drop()
		assert.Equal(t, 3, v.read(v.reference(refproc.Soft, v.garbage(3)).Get()), "the heap stays usable")
	}
}

func TestThePolicyCanBeReplaced(t *testing.T) {
	half := func(int, int) float64 { return 0.5 }
	v := newVMWith(t, gccore.Options{}, refproc.Options{Encoding: boxes, SoftPolicy: half})
	v.makeRoom()
	v.reference(refproc.Soft, v.cell(9).word()) // strongly reachable, so it does not count
	var references []handle
	for i := range 4 {
		references = append(references, v.reference(refproc.Soft, v.garbage(i)))
	}
	v.read(references[0].Get())
	v.nursery()
	assert.Zero(t, v.Cleared(refproc.Soft))
	v.collect()
	for i, want := range []int{0, cleared, cleared, 3} {
		assert.Equal(t, want, v.read(references[i].Get()))
	}
}

func TestOwnAndReadyMadeSoftReferencesAgeTogether(t *testing.T) {
	half := func(int, int) float64 { return 0.5 }
	for _, ownIsOlder := range []bool{false, true} {
		v := newVMWith(t, gccore.Options{}, refproc.Options{Encoding: boxes, SoftPolicy: half})
		var lastUse uint64
		kind := must(v.Define(refproc.Spec{Strength: refproc.Soft, Referent: inPayload{}, LastUse: func(gccore.Ref, int) uint64 { return lastUse }}))
		own, readyMade := v.cell(0), v.reference(refproc.Soft, v.garbage(1))
		referent := v.newCell(2)
		inPayload{}.Set(own.Get(), 0, referent)
		require.NoError(t, kind.Register(v.m, own.Get()))
		if lastUse = v.Now(); ownIsOlder {
			v.read(readyMade.Get())
		}
		v.collect()
		assert.Equal(t, ownIsOlder, inPayload{}.Get(own.Get(), 0) == gccore.Nil)
		assert.Equal(t, ownIsOlder, v.read(readyMade.Get()) == 1)
	}
}

func TestDeadSoftReferencesCostTheLivingNothing(t *testing.T) {
	half := func(int, int) float64 { return 0.5 }
	v := newVMWith(t, gccore.Options{}, refproc.Options{Encoding: boxes, SoftPolicy: half})
	v.makeRoom()
	older, newer := v.reference(refproc.Soft, v.garbage(1)), v.reference(refproc.Soft, v.garbage(2))
	for i := range 100 {
		v.reference(refproc.Soft, v.garbage(i)).drop()
	}
	v.collect()
	assert.Equal(t, cleared, v.read(older.Get()))
	assert.Equal(t, 2, v.read(newer.Get()))
}
