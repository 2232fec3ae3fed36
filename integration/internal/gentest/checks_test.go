package gentest_test

import (
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/gentest/library"
	"example.com/weft.git/integration/internal/gentest/plain"
	"example.com/weft.git/integration/internal/gentest/tasks"
	"example.com/weft.git/integration/internal/gentest/tuned"
	"example.com/weft.git/ispcbridge"
)

func refuses(t *testing.T, fn, problem string, call func()) {
	t.Helper()
	defer func() {
		t.Helper()
		err, _ := recover().(error)
		require.ErrorIs(t, err, ispcbridge.ErrArgument)
		assert.ErrorContains(t, err, fn+":")
		assert.ErrorContains(t, err, problem)
	}()
	call()
}

func TestBadArgumentsPanicBeforeTheCall(t *testing.T) {
	need(t, plain.Target())
	floats, ints := []float32{1, 2, 3}, make([]int32, 8)
	calls := plain.ScaleCalls()
	refuses(t, "plain.Scale", "values is too short", func() { plain.Scale(floats[:2], 3, 2) })
	refuses(t, "plain.Scale", "values has a negative", func() { plain.Scale(floats, -1, 2) })
	assert.Equal(t, calls, plain.ScaleCalls())

	refuses(t, "plain.AddImages", "sum has a declared length that overflows", func() { plain.AddImages(ints, nil, nil, 1<<32, 1<<32) })
	refuses(t, "plain.PrefixSums", "needs 2147483648", func() { plain.PrefixSums(ints, nil, math.MaxInt32) })
	refuses(t, "plain.SumRGB", "rgb has a declared length that overflows", func() { plain.SumRGB(nil, math.MaxUint64) })
	refuses(t, "plain.LargestInt16", "needs 1", func() { plain.LargestInt16(nil, 0) })
	refuses(t, "tasks.CountTasks", "counts is too short", func() { tasks.CountTasks(make([]int32, ispcbridge.ThreadCount()-1), 1) })
	refuses(t, "plain.SwapXy", "p is nil", func() { plain.SwapXy(nil) })
	refuses(t, "plain.Tick", "c is nil", func() { plain.Tick(nil) })

	refuses(t, "plain.AddImages", "sum overlaps b", func() { plain.AddImages(ints[:2], ints[4:], ints[1:], 2, 1) })
	var m [16]float32
	refuses(t, "plain.Transpose", "out overlaps m", func() { plain.Transpose((*[4][4]float32)(unsafe.Pointer(&m)), &m) })

	aligned := ispcbridge.MakeAligned[float32](8, 16)
	odd := unsafe.Pointer(&aligned[2])
	refuses(t, "plain.DoubleVectors", "vectors is not aligned to 16", func() { plain.DoubleVectors(unsafe.Slice((*plain.Float3)(odd), 1), 1) })
	refuses(t, "plain.Brighten", "image is not aligned to 16", func() { plain.Brighten(&plain.Image{Tint: (*plain.Float4)(odd)}) })

	need(t, tuned.Target())
	refuses(t, "tuned.FirstByte", "bytes is not aligned to 64", func() { tuned.FirstByte(ispcbridge.MakeAligned[int8](64, 64)[16:], 1) })
}

func TestLengthsReadReferencesAndFields(t *testing.T) {
	need(t, plain.Target())
	cells, fill, planes := make([]int32, 7), plain.Fill{Value: 9, Extent: plain.Extent{W: 3, H: 1}}, int32(2)
	plain.FillPlanes(cells, &fill, &planes)
	assert.Equal(t, []int32{9, 9, 9, 9, 9, 9, 0}, cells)
	refuses(t, "plain.FillPlanes", "needs 6", func() { plain.FillPlanes(cells[:5], &fill, &planes) })
	refuses(t, "plain.FillPlanes", "fill is nil", func() { plain.FillPlanes(cells, nil, &planes) })
}

func TestOnlyDeclaredLengthsOfWrittenArgumentsCountAsOverlap(t *testing.T) {
	need(t, plain.Target())
	ints := []int32{0, 0, 3, 4}
	plain.AddImages(ints, ints[2:], ints[2:], 2, 1)
	assert.Equal(t, []int32{6, 8, 3, 4}, ints)
}

func TestCallsAllocateNothing(t *testing.T) {
	need(t, plain.Target())
	values, flags, ints, words := make([]float32, 8), make([]bool, 8), make([]int32, 8), make([]int16, 8)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		plain.Scale(values, 8, 1)
		plain.Signs(flags, ints, 8)
		tasks.Scale(values, 0, 1)
		library.Put(&library.Writer{Next: words, Room: 8}, 1, 8)
		library.Advance(&library.History{Now: values[:4], Before: values[4:]}, 4)
		var quotient int32 // these stay on the stack
		var exact bool
		plain.Divide(1, 1, &quotient, &exact)
	}))
}
