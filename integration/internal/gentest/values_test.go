package gentest_test

import (
	"math"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/gentest/plain"
	"example.com/weft.git/integration/internal/gentest/tasks"
	"example.com/weft.git/integration/internal/gentest/tuned"
	"example.com/weft.git/ispcbridge"
)

func need(tb testing.TB, target ispcbridge.Target) {
	tb.Helper()
	if !target.Available() {
		tb.Skip("the kernels were not generated for this machine")
	}
}

// raw returns what a bool really holds.
func raw(b bool) byte { return *(*byte)(unsafe.Pointer(&b)) }

func TestACallbackPanicFailsOnlyItsCall(t *testing.T) {
	need(t, tasks.Target())
	values := make([]float32, 4)
	for bad := range values {
		tasks.Weight = func(index int, k float32) float32 { return k * float32(12/(index-bad)) }
		assert.Panics(t, func() { tasks.Weigh(values, 4, 1) })
		tasks.Weight = func(index int, k float32) float32 { return k * float32(index+bad) }
		tasks.Weigh(values, 4, 0.5)
		assert.Equal(t, float32(3+bad)/2, values[3])
	}
}

func TestScalarsArriveIntact(t *testing.T) {
	need(t, plain.Target())
	got := plain.SumScalars(-100, 200, -30000, 60000, -2e9, 4e9, -1<<40, 1<<41, 0.5, 0.25, true, plain.ModeBack)
	assert.Equal(t, -100+200-30000+60000-2e9+4e9-1<<40+1<<41+0.5+0.25+1-1, got)
	assert.Equal(t, int8(-1), plain.Narrow(0x1ff))
	assert.Equal(t, plain.ModeBack, plain.Reverse(plain.ModeFast))
	assert.InDelta(t, math.Sin(1), plain.Sine(1), 1e-15)
}

func TestSlicesAndArrays(t *testing.T) {
	need(t, plain.Target())
	values := []float32{1, 2, 3, 4}
	plain.Scale(values, 3, 2)
	assert.Equal(t, []float32{2, 4, 6, 4}, values)
	assert.Equal(t, float32(4), plain.First(&values[1]))

	sums := make([]int32, 4)
	plain.PrefixSums(sums, []int32{1, 2, 3}, 3)
	assert.Equal(t, []int32{0, 1, 3, 6}, sums)
	assert.Equal(t, int32(255+15), plain.SumRGB([]byte{255, 1, 2, 3, 4, 5, 99}, 2))
	assert.Equal(t, int16(7), plain.LargestInt16([]int16{-3, 7, 2}, 3))
	assert.Equal(t, int32(5+10+20+30), plain.V([]int32{4, 5}, 2, 10, 20, 30, 0))

	var out [4][4]float32
	plain.Transpose(&out, &[16]float32{1: 5, 14: 6})
	assert.Equal(t, [4][4]float32{1: {0: 5}, 2: {3: 6}}, out)

	memory := make([]byte, 3)
	plain.FillBytes(memory, 2, 7)
	assert.Equal(t, []byte{7, 7, 0}, memory)
	plain.Scale(nil, 0, 1)
}

func TestTrueIsAlwaysOne(t *testing.T) {
	need(t, plain.Target())
	values, negative := make([]int32, 37), make([]bool, 37)
	for i := range values {
		values[i] = int32(i%2*-2 + 1)
	}
	plain.Signs(negative, values, 37)
	for i, b := range negative {
		require.Equal(t, byte(i%2), raw(b), "element %d", i)
	}
	assert.Equal(t, int32(18), plain.CountSet(negative, 37))

	var quotient int32
	var exact bool
	plain.Divide(12, 4, &quotient, &exact)
	assert.Equal(t, int32(3), quotient)
	assert.Equal(t, byte(1), raw(exact))

	need(t, tuned.Target()) // unoptimised code returns 255
	assert.Equal(t, byte(1), raw(tuned.IsNegative(-1)))
	assert.Equal(t, byte(0), raw(tuned.IsNegative(1)))
}

func TestStructsHaveTheCompilersLayout(t *testing.T) {
	need(t, plain.Target())
	bodies := ispcbridge.MakeAligned[plain.Body](4, 16)
	plain.FillBodies(bodies, 3)
	assert.Equal(t, plain.Body{
		Alive:    true,
		Corners:  [2]plain.Point{1: {Y: 4}},
		Sample:   plain.Sample{Tag: -2, Weight: 0.5},
		Mode:     plain.ModeBack,
		Grid:     [2][3]int16{1: {2: 12}},
		Seen:     [3]bool{2: true},
		Velocity: plain.Float4{V: [4]float32{3: 4}},
		Type:     9,
	}, bodies[2])
	assert.Equal(t, [2]byte{1, 1}, [2]byte{raw(bodies[2].Alive), raw(bodies[2].Seen[2])})
	assert.Zero(t, bodies[3])

	points := []plain.Point{{}, {X: 1, Y: 2}}
	last := plain.LastPoint(points, 2)
	plain.SwapXy(last)
	assert.Equal(t, plain.Point{X: 2, Y: 1}, points[1])

	vectors := ispcbridge.MakeAligned[plain.Float3](2, 16)
	vectors[1].V = [3]float32{1, 2, 3}
	plain.DoubleVectors(vectors, 2)
	assert.Equal(t, [3]float32{2, 4, 6}, vectors[1].V)
}

func TestArgumentsMayHoldGoPointers(t *testing.T) {
	need(t, plain.Target())
	pixels := []float32{1, 2}
	plain.Brighten(&plain.Image{Pixels: &pixels[0], N: 2})
	assert.Equal(t, []float32{2, 3}, pixels)
	assert.Equal(t, int32(8), plain.Second(&plain.Node{Next: &plain.Node{Value: 8}}))
	assert.Equal(t, float32(2+3), plain.Trace([]*float32{&pixels[0], &pixels[0]}, 2))
}

func TestOpaqueHandle(t *testing.T) {
	need(t, plain.Target())
	c := plain.NewCounter()
	defer plain.FreeCounter(c)
	plain.Tick(c)
	assert.Equal(t, int32(2), plain.Tick(c))
}

func TestFloat16InMemory(t *testing.T) {
	need(t, tuned.Target())
	half := ispcbridge.MakeAligned[uint16](1, 64)
	tuned.HalfBits(1.5, &half[0])
	assert.Equal(t, uint16(0x3e00), half[0])
}

func TestPackagesWithTheSameNamesKeepTheirOwn(t *testing.T) {
	need(t, plain.Target())
	values, calls := []float32{1, 2}, plain.ScaleCalls()
	plain.Scale(values, 2, 3)
	tasks.Scale(values, 2, 5)
	assert.Equal(t, []float32{30, 60}, values)
	assert.Equal(t, calls+1, plain.ScaleCalls())
	assert.Equal(t, [2]int32{11, 12}, [2]int32{plain.CallInstance(10), tasks.CallInstance(10)})
}

func TestLocalsOfManyPages(t *testing.T) {
	need(t, plain.Target())
	// Of two threads, one is not the main one, whose stack is always large.
	var locked, done sync.WaitGroup
	locked.Add(2)
	for range 2 {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
			assert.Equal(t, int32(3*99999), plain.LargeFrame(99999))
		})
	}
	done.Wait()
}

func TestScratchForEachThread(t *testing.T) {
	need(t, tasks.Target())
	counts := make([]int32, ispcbridge.ThreadCount())
	assert.True(t, tasks.CountTasks(counts, 1000))
	var sum int32
	for _, n := range counts {
		sum += n
	}
	assert.Equal(t, int32(1000), sum)
	tasks.LaunchOne()
}

func TestTargetIsTheOneThatRuns(t *testing.T) {
	need(t, plain.Target())
	assert.Equal(t, int(plain.GangWidth()), plain.Target().Width)
	need(t, tuned.Target())
	assert.Equal(t, ispcbridge.Target{ISA: "avx2", Width: 32}, tuned.Target())
}

func TestKernelCallsAnotherFilesExportAsC(t *testing.T) {
	need(t, plain.Target())
	values := [2]float32{1, 2}
	plain.NegateFirst(&values)
	assert.Equal(t, [2]float32{-1, 2}, values)
}
