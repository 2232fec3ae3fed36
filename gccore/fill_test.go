package gccore_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

// fillWith adds objects to a list until the heap is full. Each has its link in slot 0.
func (f *fixture) fillWith(list gccore.Local, next func() (slots, bytes int)) {
	for {
		slots, bytes := next()
		o, err := f.AllocSized(f.node, slots, bytes)
		if err != nil {
			require.ErrorIs(f.t, err, gccore.ErrOutOfMemory)
			return
		}
		o.Init(0, list.Get())
		list.Set(o)
	}
}

// thin unlinks the objects of a list that keep refuses, but for the first.
func (f *fixture) thin(list gccore.Local, keep func() bool) {
	for o := list.Get(); o != gccore.Nil; o = o.Get(0) {
		next := o.Get(0)
		for next != gccore.Nil && !keep() {
			next = next.Get(0)
		}
		f.Store(o, 0, next)
	}
}

func listBytes(o gccore.Ref) (bytes int) {
	for ; o != gccore.Nil; o = o.Get(0) {
		bytes += o.Size()
	}
	return bytes
}

const fillLimit = 32 << 20

// Sizes just past each edge: of a line, a small object, parts of a block, and a chunk.
var awkwardSizes = []int{
	16, 136, 264, 1032, 3648, 4096, 4104, 5000, 8200, 11_000, 16_392, 32_776, 65_544, 100_000,
	262_152, 524_296, 700_000, 1<<20 + 8, 1_400_000, 2_050_000, 2<<20 + 8, 3 << 20,
}

func TestObjectsOfAnySizeFillMostOfTheLimit(t *testing.T) {
	for i, bytes := range awkwardSizes {
		if testing.Short() && i%6 != 3 {
			continue
		}
		for _, slots := range []int{1, bytes/8 - 1} {
			f := newFixture(t, gccore.Options{Limit: fillLimit})
			list := f.Root(gccore.Nil)
			f.fillWith(list, func() (int, int) { return slots, bytes - 8 - 8*slots })
			assert.Greater(t, listBytes(list.Get()), fillLimit*85/100, "%d bytes, %d slots", bytes, slots)
			f.Close()
			f.heap.Close()
		}
	}
}

func TestNoHistoryOfFragmentationKeepsTheLimitFromBeingFilled(t *testing.T) {
	for seed := range uint64(size(40, 1)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(*firstSeed+seed, 0))
			f := newFixture(t, gccore.Options{Limit: fillLimit})
			list := f.Root(gccore.Nil)
			for round := range 5 {
				// The last object that does not fit is a part of what is missing, so none is huge.
				a, b := awkwardSizes[r.IntN(len(awkwardSizes)-1)], awkwardSizes[r.IntN(len(awkwardSizes)-1)]
				mix := []int{1, 2, 10, 1000}[r.IntN(4)]
				f.fillWith(list, func() (int, int) {
					if r.IntN(mix) == 0 {
						return 1, a - 16
					}
					return 1, b - 16
				})
				require.Greater(t, listBytes(list.Get()), fillLimit*85/100, "round %d, with one of %d bytes in %d of %d", round, a, mix, b)
				share := []float64{0.05, 0.3, 0.5, 0.8, 0.95}[r.IntN(5)]
				f.thin(list, func() bool { return r.Float64() < share })
			}
		})
	}
}

// Blocks that pins keep cannot be compacted, so their holes have to be used.
func TestScatteredPinsLeaveTheRestOfTheirBlocksUsable(t *testing.T) {
	const limit, pins = 4 << 20, 1000
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix} {
		f := newFixture(t, gccore.Options{Plan: plan, Limit: limit})
		for range pins {
			check(f.Pin(f.newNode(0)))
			f.churn(32 << 10)
		}
		_, length := f.fill()
		assert.Greater(t, 32*length, limit*8/10, plan)
	}
}

func TestANearlyFullHeapMakesProgressOrFails(t *testing.T) {
	const limit, garbage = 8 << 20, 8 << 20
	for _, lasts := range []int{1, 4000} { // nodes, before each dies
		traced := 0
		eachPlan(t, gccore.Options{Limit: limit, OnCollect: func(c gccore.CollectionStats) { traced += c.Survived }}, func(t *testing.T, f *fixture) {
			ring := f.Root(must(f.AllocSized(f.node, lasts, 0)))
			list, _ := f.fill()
			for range 64<<10/32 + lasts {
				list.Set(list.Get().Get(0))
			}
			traced = 0
			allocated := 0
			for ; allocated < garbage; allocated += 32 {
				o, err := f.Alloc(f.node)
				if err != nil {
					require.ErrorContains(t, err, "nothing but collect")
					break
				}
				f.Store(ring.Get(), allocated/32%lasts, o)
			}
			assert.Less(t, traced, 50*allocated+8*limit)
			if lasts == 1 && t.Name()[len(t.Name())-8:] == "genimmix" {
				assert.Equal(t, garbage, allocated, "nursery collections are still cheap")
			}
			list.Set(gccore.Nil)
			f.churn(garbage)
		})
	}
}

func TestAHandlerThatFreesItsReserveCanRun(t *testing.T) {
	const reserve = 128 << 10
	eachPlan(t, gccore.Options{Limit: 8 << 20}, func(_ *testing.T, f *fixture) {
		check(f.Charge(3 * reserve))
		list := f.Root(gccore.Nil)
		for range 3 {
			f.fillWith(list, func() (int, int) { return 2, 8 })
			f.heap.Uncharge(reserve)
			scope := f.Scope()
			f.newList(reserve / 8 / 32)
			f.churn(reserve / 2)
			scope.Close()
		}
	})
}

func TestCollectionsThatWereAskedForDoNotCountAsThrashing(t *testing.T) {
	const limit, lasts = 4 << 20, 1000
	f := newFixture(t, gccore.Options{Limit: limit})
	f.newList(limit * 88 / 100 / 32)
	ring := f.Root(must(f.AllocSized(f.node, lasts, 0)))
	for range size(200, 60) {
		check(f.Collect())
	}
	for i := range limit / 32 {
		o, err := f.Alloc(f.node)
		require.NoError(t, err)
		f.Store(ring.Get(), i%lasts, o)
	}
}

func TestSmallObjectsLeaveRoomForWhatFitsNoHole(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a heap that is collected in cycles, and one goroutine")
	}
	const limit, rows, columns = 96 << 20, 256, 64 // no part of the table is wide
	for _, kind := range []string{"wide objects", "charges"} {
		steady, whole := false, 0
		f := newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}, OnCollect: func(c gccore.CollectionStats) {
			if steady && c.Kind != gccore.Nursery && !c.Concurrent {
				whole++
			}
		}})
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Name: "buffer"}))
		table, buffers := f.Root(f.newArrays(rows, columns, 48)), f.Root(must(f.AllocSized(f.node, 32, 0)))
		r, n := rand.New(rand.NewPCG(1, 2)), rows*columns*48
		for i := range 6 * n {
			at := i
			if steady = i >= n; steady {
				at = r.IntN(n)
			}
			o := must(f.AllocSized(f.node, 1, 16+8*r.IntN(7)))
			if f.Store(table.Get().Get(at%rows).Get(at/rows%columns), at/rows/columns, o); i%5000 != 0 {
				continue
			}
			if size := 32<<10 + r.IntN(64<<10); kind == "charges" {
				o = must(host.Wrap(f.Mutator, i, size))
			} else {
				o = must(f.AllocSized(f.node, 0, size))
			}
			f.Store(buffers.Get(), r.IntN(32), o)
		}
		assert.Zero(t, whole, "collections in one pause, beside %s", kind)
		f.Close()
		f.heap.Close()
	}
}

// newArrays returns arrays of arrays, with so many slots at each level.
func (f *fixture) newArrays(slots ...int) gccore.Ref {
	defer f.Scope().Close()
	array := f.Root(must(f.AllocSized(f.node, slots[0], 0)))
	for i := 0; i < slots[0] && len(slots) > 1; i++ {
		inner := f.newArrays(slots[1:]...)
		f.Store(array.Get(), i, inner)
	}
	return array.Get()
}
