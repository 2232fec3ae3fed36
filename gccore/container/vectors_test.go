package container_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

func TestVectorsMatchASlice(t *testing.T) {
	inEverySetting(t, func(f *fixture) {
		v, twin := f.keep(f.vectors.New(f.m)), []int(nil)
		for step := range f.steps / 2 {
			f.churn()
			w, i := f.newValue(step), f.random.IntN(len(twin)+1)
			switch action := f.random.IntN(2000); {
			case action == 0:
				n := f.random.IntN(2*i + 20)
				check(f.vectors.Resize(f.m, v.Get(), n, w))
				twin = append(twin[:min(n, len(twin))], slices.Repeat([]int{step}, max(0, n-len(twin)))...)
			case action < 1000 || i == len(twin):
				check(f.vectors.Push(f.m, v.Get(), w))
				twin = append(twin, step)
			case action < 1100:
				check(f.vectors.Insert(f.m, v.Get(), i, w))
				twin = slices.Insert(twin, i, step)
			case action < 1200:
				f.expect(f.number(f.vectors.Remove(f.m, v.Get(), i)), twin[i], "what was removed")
				twin = slices.Delete(twin, i, i+1)
			case action < 1400:
				f.expect(f.number(f.vectors.Pop(v.Get())), twin[len(twin)-1], "what was popped")
				twin = twin[:len(twin)-1]
			case action < 1700:
				f.vectors.Set(f.m, v.Get(), i, w)
				twin[i] = step
			default:
				f.expect(f.number(f.vectors.At(v.Get(), i)), twin[i], "an element")
			}
			f.expect(f.vectors.Len(v.Get()), len(twin), "the length")
		}
		for i, want := range twin {
			f.expect(f.number(f.vectors.At(v.Get(), i)), want, "an element")
		}
	})
}

func TestAVectorFillsItsHeapAndGivesItBack(t *testing.T) {
	const limit = 8 << 20
	f := newFixture(t, gccore.Options{Limit: limit})
	v, n := f.keep(f.vectors.New(f.m)), 0
	for f.vectors.Push(f.m, v.Get(), gccore.Word(n)) == nil {
		n++
	}
	assert.ErrorIs(t, f.vectors.Push(f.m, v.Get(), 0), gccore.ErrOutOfMemory)
	assert.ErrorIs(t, f.vectors.Resize(f.m, v.Get(), math.MaxInt, 0), gccore.ErrOutOfMemory)
	assert.Greater(t, 8*n, limit*4/10)
	assert.Equal(t, n, f.vectors.Len(v.Get()))
	require.NoError(t, f.vectors.Resize(f.m, v.Get(), 3, 0))
	assert.Less(t, f.survived(), 200)
	assert.EqualValues(t, 2, f.vectors.At(v.Get(), 2))
}

func TestWhatLeavesAVectorCanDie(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	v := f.keep(f.vectors.New(f.m))
	for range 3 {
		w := box(must(f.m.AllocSized(f.cells, 0, 1000)))
		check(f.vectors.Push(f.m, v.Get(), w))
	}
	f.vectors.Pop(v.Get())
	f.vectors.Remove(f.m, v.Get(), 0)
	check(f.vectors.Resize(f.m, v.Get(), 0, 0))
	assert.Less(t, f.survived(), 1000)
}
