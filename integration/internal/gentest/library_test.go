package gentest_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/gentest/library"
)

func TestPointerToAStructWithABool(t *testing.T) {
	need(t, library.Target())
	q := library.Quality{Passes: 2, Dither: library.QualityDither{Strength: 3}}
	assert.Equal(t, int32(2), library.Effort(&q))
	library.BestQuality(&q)
	assert.Equal(t, byte(1), raw(q.Dither.On))
	assert.Equal(t, int32(4*3), library.Effort(&q))
}

func TestHandleWithAFunctionPointer(t *testing.T) {
	need(t, library.Target())
	c := library.NewCurve(2)
	defer library.DeleteCurve(c)
	assert.Equal(t, float32(2*3*3), library.Evaluate(c, 3))
	library.DeleteCurve(nil)
}

func TestNilIsNULLOnlyWhereItIsOptional(t *testing.T) {
	need(t, library.Target())
	values, weighted := []float32{1, 2}, []bool{true}
	assert.Equal(t, float32(3), library.Total(values, nil, 2, nil))
	assert.Equal(t, float32(3), library.Total(values, nil, 2, weighted))
	assert.False(t, weighted[0])
	library.Total(nil, []float32{}, 0, weighted)
	assert.Equal(t, byte(1), raw(weighted[0]), "an empty slice is not NULL")
	refuses(t, "library.Total", "weights is too short", func() { library.Total(values, values[:1], 2, nil) })
	refuses(t, "library.Total", "values is too short", func() { library.Total(nil, nil, 2, nil) })

	assert.Equal(t, int32(-1), library.Mark(nil))
	assert.Equal(t, int32(0), library.Mark(&library.Frame{}))
}

func TestArgumentsThatAreOnlyReadMayOverlap(t *testing.T) {
	need(t, library.Target())
	values := []float32{1, 2, 3}
	assert.Equal(t, float32(1+4+9), library.Total(values, values, 3, nil))

	ints, same := []int32{5, 5, 6}, make([]int32, 2)
	library.Compare(same, ints, ints[1:], 2)
	assert.Equal(t, []int32{1, 0}, same)
	refuses(t, "library.Compare", "same overlaps a", func() { library.Compare(ints, ints[1:], same, 2) })
}

func TestBuffersInStructsAreChecked(t *testing.T) {
	need(t, library.Target())
	src, dst := library.Plane{Samples: []uint8{0, 1, 2, 3}, W: 2, H: 2}, library.Plane{Samples: make([]uint8, 5)}
	library.Invert(&dst, &src)
	assert.Equal(t, library.Plane{Samples: []uint8{255, 254, 253, 252, 0}}, dst)
	library.Invert(&library.Plane{Samples: src.Samples}, &src)
	assert.Equal(t, dst.Samples[:4], src.Samples, "in place")

	src.H = 3
	refuses(t, "library.Invert", "dst.Samples is too short: it has 5 elements and needs 6", func() { library.Invert(&dst, &src) })
	refuses(t, "library.Invert", "src is nil", func() { library.Invert(&dst, nil) })
}

func TestEachStructInASliceHasItsOwnLength(t *testing.T) {
	need(t, library.Target())
	firsts := make([]uint8, 2)
	planes := []library.Plane{{Samples: []uint8{7}, W: 1, H: 1}, {Samples: []uint8{8, 9}, W: 1, H: 2}}
	library.FirstSamples(firsts, planes, 2)
	assert.Equal(t, []uint8{7, 8}, firsts)
	assert.Equal(t, int32(1), planes[1].H)
	refuses(t, "library.FirstSamples", "planes.Samples overlaps firsts", func() { library.FirstSamples(planes[1].Samples, planes, 2) })
	planes[1].W = 3
	refuses(t, "library.FirstSamples", "needs 3", func() { library.FirstSamples(firsts, planes, 2) })
}

func TestChangesToACopiedStructComeBack(t *testing.T) {
	need(t, library.Target())
	f := library.Frame{
		Tint:   library.Float4{V: [4]float32{3: 2}},
		Luma:   library.Plane{Samples: []uint8{9, 200}, W: 2, H: 1},
		Bright: make([]bool, 2),
		Count:  new(int32(6)),
	}
	assert.Equal(t, int32(7), library.Mark(&f))
	assert.Equal(t, float32(4), f.Tint.V[3])
	assert.Equal(t, [4]byte{0, 1, 0, 1}, [4]byte{raw(f.Bright[0]), raw(f.Bright[1]), raw(f.Marked[0]), raw(f.Marked[1])})
}

func TestSliceFollowsThePointerThatAKernelMoves(t *testing.T) {
	need(t, library.Target())
	words := make([]int16, 3)
	w := library.Writer{Next: words, Room: 3}
	library.Put(&w, 4, 2)
	assert.Same(t, &words[2], &w.Next[0])
	for _, by := range []int32{-1, 2} {
		refuses(t, "library.Seek", "w.Next was left pointing outside the call's slices", func() { library.Seek(&w, by) })
	}
	library.Put(&w, 5, 9)
	library.Put(&w, 6, 9)
	assert.Equal(t, []int16{4, 4, 5}, words)
	assert.Equal(t, library.Writer{Next: []int16{}}, w)
	library.Seek(&w, 0)
	assert.Nil(t, w.Next)
}

func TestKernelPointsABufferAtItsOwnMemory(t *testing.T) {
	need(t, library.Target())
	var p library.Plane
	for _, w := range []int32{2, 3, 1} { // malloc tends to give each the same address
		library.ResizePlane(&p, w, 2)
		runtime.GC()
		assert.Equal(t, []uint8{0, 1, 2, 3, 4, 5}[:2*w], p.Samples)
	}
	inverse := library.Plane{Samples: make([]uint8, 2)}
	library.Invert(&inverse, &p)
	assert.Equal(t, []uint8{255, 254}, inverse.Samples)
	library.ResizePlane(&p, 0, 0)
	assert.Nil(t, p.Samples)
}

func TestKernelSwapsBuffers(t *testing.T) {
	need(t, library.Target())
	for _, gap := range []int{0, 1} {
		memory := []float32{1, 1, 1}
		h := library.History{Now: memory[:1], Before: memory[1+gap:][:1]}
		for range 5 {
			library.Advance(&h, 1)
		}
		assert.Equal(t, library.History{Now: []float32{13}, Before: []float32{8}}, h)
	}

	a, b := library.Plane{Samples: []uint8{1}, W: 1}, library.Plane{Samples: []uint8{2, 3}, W: 2}
	planes := []library.Plane{a, {}, a, b}
	library.ReversePlanes(planes, 4)
	assert.Equal(t, []library.Plane{b, a, {}, a}, planes)
}

func TestKernelPointsABufferIntoAnotherArgument(t *testing.T) {
	need(t, library.Target())
	var whole, part library.Plane
	samples := [...]uint8{1, 2, 3, 4, 5}
	library.Attach(&whole, samples[:], 4)
	assert.Equal(t, library.Plane{Samples: samples[:4], W: 4, H: 1}, whole)
	whole.W, whole.H = 2, 2
	library.CropTop(&part, &whole)
	assert.Equal(t, library.Plane{Samples: samples[2:4], W: 2, H: 1}, part)
	assert.Same(t, &samples[2], &part.Samples[0])

	library.Attach(&whole, samples[4:], 1)
	assert.Equal(t, samples[4:], whole.Samples, "it starts where the old slice ended")
}

// Each buffer fills its pages, so a pointer past its end is into a free span or
// another object.
func TestCollectorSurvivesAPointerPastItsBuffer(t *testing.T) {
	need(t, library.Target())
	const n = 32 << 10
	var kept []*library.Writer
	for range 20 {
		w := &library.Writer{Next: make([]int16, n), Room: n}
		library.Put(w, 1, n)
		kept = append(kept, w)
		runtime.GC()
	}
	for _, w := range kept {
		require.Empty(t, w.Next)
	}
}
