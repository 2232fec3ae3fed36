package gccore_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

func TestExhaustionLeavesTheHeapUsable(t *testing.T) {
	for _, limit := range []int{gccore.MinLimit, 2 << 20} {
		eachPlan(t, gccore.Options{Limit: limit}, func(t *testing.T, f *fixture) {
			var lengths []int
			for range 3 {
				list, length := f.fill()
				assert.Equal(t, length, listLength(list.Get()))
				assert.True(t, f.heap.Stats().Last.LastResort)
				lengths = append(lengths, length)
				list.Set(gccore.Nil)
			}
			assert.Greater(t, lengths[0]*32, limit/3-32<<10)
			assert.InEpsilon(t, lengths[0], lengths[2], 0.05, "exhaustion must not cost room")
		})
	}
}

// Each worker of a copying collection leaves a block partly filled.
func TestMoreWorkersCostNoRoom(t *testing.T) {
	var fits []int
	for _, threads := range []int{1, 8} {
		f := newFixture(t, gccore.Options{Plan: gccore.SemiSpace, Limit: 4 << 20, Tasks: taskapi.NewGoroutines(threads)})
		f.Root(f.newTree(f.node, 14))
		_, length := f.fill()
		fits = append(fits, length)
		assert.Equal(t, 1, f.heap.Stats().Last.Workers)
	}
	assert.GreaterOrEqual(t, fits[1], fits[0])
}

func TestImpossibleRequestsFailWithoutCollecting(t *testing.T) {
	eachPlan(t, gccore.Options{Limit: 1 << 20}, func(t *testing.T, f *fixture) {
		for _, counts := range [][2]int{{0, 1 << 20}, {1 << 17, 0}, {math.MaxInt, 0}, {1 << 61, 0}, {1, math.MaxInt}} {
			_, err := f.AllocSized(f.node, counts[0], counts[1])
			assert.ErrorIs(t, err, gccore.ErrOutOfMemory, counts)
		}
		_, err := f.AllocSized(f.node, -1, 16)
		assert.ErrorContains(t, err, "-1 slots")
		assert.ErrorIs(t, f.Charge(math.MaxInt), gccore.ErrOutOfMemory)
		assert.Zero(t, f.heap.Stats().Collections)
		f.churn(4 << 20)
	})
}

func TestNoGCFailsAtTheLimitUntilReset(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC, Limit: 1 << 20})
	_, length := f.fill()
	require.NoError(t, f.Collect())
	assert.Zero(t, f.heap.Stats().Collections)
	f.Close()
	require.NoError(t, f.heap.Reset())
	f = f.sibling("second")
	defer f.Close()
	_, again := f.fill()
	assert.Equal(t, length, again)
}

func TestCommittedAndChargedMemoryStaysUnderTheLimit(t *testing.T) {
	const limit = 12 << 20
	eachPlan(t, gccore.Options{Limit: limit}, func(t *testing.T, f *fixture) {
		r := rand.New(rand.NewPCG(1, 1))
		table := f.Root(must(f.AllocSized(f.node, 200, 0)))
		charged, failures := 0, 0
		for range size(4000, 400) {
			var err error
			if bytes := r.IntN(1 << r.IntN(23)); r.IntN(10) == 0 {
				f.heap.Uncharge(charged)
				if charged, err = bytes, f.Charge(bytes); err != nil {
					charged = 0
				}
			} else {
				var o gccore.Ref
				o, err = f.AllocSized(f.node, 0, bytes)
				f.Store(table.Get(), r.IntN(200), o)
			}
			if err != nil {
				require.ErrorIs(t, err, gccore.ErrOutOfMemory)
				failures++
			}
			s := f.heap.Stats()
			require.LessOrEqual(t, s.Committed+s.Charged, limit)
		}
		assert.Positive(t, failures, "the test must reach the limit")
	})
}

func TestDefragmentingComesBeforeFailing(t *testing.T) {
	const limit = 8 << 20
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix} {
		f := newFixture(t, gccore.Options{Plan: plan, Limit: limit})
		list, length := f.fill()
		// One node in eight stays: every line is marked, and seven eighths are free.
		for o := list.Get(); o != gccore.Nil; o = o.Get(0) {
			next := o
			for i := 0; i < 8 && next != gccore.Nil; i++ {
				next = next.Get(0)
			}
			f.Store(o, 0, next)
		}
		_, err := f.AllocSized(f.node, 0, limit/2)
		require.NoError(t, err, plan)
		assert.Equal(t, (length+7)/8, listLength(list.Get()))
		assert.Equal(t, gccore.Defrag, f.heap.Stats().Last.Kind)
		assert.False(t, f.heap.Stats().Last.LastResort)
	}
}

func TestChargesBringOnCollections(t *testing.T) {
	eachPlan(t, gccore.Options{Limit: 4 << 20}, func(t *testing.T, f *fixture) {
		files := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Name: "file"}))
		for i := range 200 {
			must(files.Wrap(f.Mutator, i, 1<<20))
		}
		require.NoError(t, f.Collect())
		assert.Less(t, f.heap.Stats().Charged, 4096)
	})
}

func TestHandlesCountAgainstTheLimit(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 1 << 20})
	scope := f.Scope()
	for range 1 << 17 {
		f.Root(gccore.Nil)
	}
	_, err := f.Alloc(f.node)
	require.ErrorIs(t, err, gccore.ErrOutOfMemory)
	scope.Close()
	f.churn(2 << 20)

	var globals []*gccore.Global
	for err = nil; err == nil; {
		var g *gccore.Global
		g, err = f.NewGlobal(gccore.Nil)
		globals = append(globals, g)
	}
	require.ErrorIs(t, err, gccore.ErrOutOfMemory)
	for _, g := range globals[:len(globals)-1] {
		g.Release()
	}
	_, err = f.NewGlobal(gccore.Nil)
	assert.NoError(t, err)
}

func TestReleasedHandlesLeaveRoomWithoutACollection(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: gccore.MinLimit})
	for range 100_000 {
		must(f.NewGlobal(gccore.Nil)).Release()
	}
	assert.Less(t, f.heap.Stats().Charged, 4096)
}

func TestAHeapWithNoLimitFollowsItsLiveSize(t *testing.T) {
	eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
		const live = 6 << 20
		f.churn(2 << 20)
		assert.LessOrEqual(t, f.heap.Stats().Committed, 256<<10)
		list := f.newList(live / 32)
		f.churn(size(8*live, live))
		assert.Less(t, f.heap.Stats().Committed, 5*live+16<<20)
		list.Set(gccore.Nil)
		require.NoError(t, f.Shrink())
		assert.LessOrEqual(t, f.heap.Stats().Committed, 128<<10)
	})
}

func TestMemoryGoesBackThoughNothingMoreIsPromoted(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	list := f.newList(4 << 20 / 32)
	require.NoError(t, f.Collect())
	list.Set(gccore.Nil)
	for allocated := 0; f.heap.Stats().Committed > 1<<20; allocated += 1 << 20 {
		require.Less(t, allocated, 2<<30)
		must(f.AllocSized(f.node, 0, 1<<19))
		must(f.AllocSized(f.node, 0, 1<<19))
	}
}

// One survivor on each line leaves no hole and no free block, though most of the
// heap is garbage. Only moving them makes room, and that must keep working.
func TestScatteredSurvivorsNeverExhaustTheHeap(t *testing.T) {
	for _, limit := range []int{1 << 20, 4 << 20} {
		for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.SemiSpace} {
			f := newFixture(t, gccore.Options{Plan: plan, Limit: limit, Tasks: taskapi.NewGoroutines(4)})
			r, kept := rand.New(rand.NewPCG(1, 1)), limit/4/40
			table := f.Root(must(f.AllocSized(f.node, kept, 0)))
			for i := range size(10, 3) * kept {
				f.churn(32 * r.IntN(12))
				o, err := f.AllocSized(f.node, 2, 8+3000*(i%512/511))
				require.NoError(t, err)
				f.Store(table.Get(), i%kept, o)
				if i%(kept/3) == 0 && i < kept {
					check(f.Pin(o))
				}
			}
			s := f.heap.Stats()
			assert.Greater(t, s.Allocated/s.FullCollections, limit/16, "full collections must not come back to back")
		}
	}
}

// A hashed object grows by a word when it moves. If its copy overran the reserve,
// every block would keep a survivor, and none could be freed again.
func TestAFullHeapOfHashedObjectsRecovers(t *testing.T) {
	const lists = 509
	eachPlan(t, gccore.Options{Limit: size(8<<20, 1<<20), Tasks: taskapi.NewGoroutines(4)}, func(t *testing.T, f *fixture) {
		if testing.Short() && !strings.HasSuffix(t.Name(), "semispace") {
			t.Skip("only a larger heap strains this plan")
		}
		r := rand.New(rand.NewPCG(1, 2))
		table := f.Root(must(f.AllocSized(f.node, lists, 0)))
		var counts []int
		for range 4 {
			for {
				o, err := f.AllocSized(f.node, 1, r.IntN(8))
				if err != nil {
					require.ErrorIs(t, err, gccore.ErrOutOfMemory)
					break
				}
				gccore.Hash(o)
				i := r.IntN(lists)
				o.Init(0, table.Get().Get(i))
				f.Store(table.Get(), i, o)
			}
			count := 0
			for i := range lists {
				if count += listLength(table.Get().Get(i)); r.IntN(4) != 0 {
					f.Store(table.Get(), i, gccore.Nil)
				}
			}
			counts = append(counts, count)
		}
		for _, count := range counts {
			assert.Greater(t, count, counts[0]*6/10, "objects that fitted, in each round: %v", counts)
		}
	})
}

func TestIdleMutatorsDoNotSwellTheHeap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	f := newFixture(t, gccore.Options{})
	var nest func(idle int)
	nest = func(idle int) {
		if idle == 0 {
			require.NoError(t, f.Collect())
			f.churn(size(64<<20, 16<<20))
			return
		}
		f = f.sibling("idle")
		defer f.Close()
		if idle == 1 {
			nest(0)
		} else {
			f.Blocking(func() { nest(idle - 1) })
		}
	}
	f.Blocking(func() { nest(200) })
	assert.Less(t, f.heap.Stats().Committed, 12<<20)
}

func TestAnErrorSaysWhetherTheLimitOrTheSystemRefused(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 1 << 20})
	f.fill()
	assert.ErrorContains(t, errorOf(f.AllocSized(f.node, 0, 1<<19)), "under the limit")

	// No system has so many addresses.
	f = newFixture(t, gccore.Options{Limit: 1 << 50})
	_, err := f.AllocSized(f.node, 1<<44, 1<<44)
	assert.ErrorIs(t, err, gccore.ErrOutOfMemory)
	assert.ErrorContains(t, err, "the system refused")
}

func TestTheLimitCanChangeWhileTheHeapRuns(t *testing.T) {
	eachPlan(t, gccore.Options{Limit: gccore.MinLimit}, func(t *testing.T, f *fixture) {
		for _, limit := range []int{16 << 20, 1 << 20, 8 << 20} {
			require.NoError(t, f.SetLimit(limit))
			assert.LessOrEqual(t, f.heap.Stats().Committed, limit)
			list, length := f.fill()
			s := f.heap.Stats()
			assert.LessOrEqual(t, s.Committed, s.Limit)
			assert.Greater(t, 32*length, limit/3)

			assert.ErrorIs(t, f.SetLimit(limit/4), gccore.ErrOutOfMemory)
			assert.Equal(t, [2]int{limit, length}, [2]int{f.heap.Stats().Limit, listLength(list.Get())})
			list.Set(gccore.Nil)
		}
		assert.ErrorContains(t, f.SetLimit(1), "too small")
		require.NoError(t, f.SetLimit(0))
		f.newList(1 << 19)
	})
}

func TestALowerLimitIsMetByCompacting(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	list := f.thinnedList(16<<20, 4)
	require.NoError(t, f.SetLimit(6<<20))
	assert.LessOrEqual(t, f.heap.Stats().Committed, 6<<20)
	assert.Equal(t, 1<<17, listLength(list.Get()))
}

// thinnedList returns a list of so many bytes, of which all but every nth node has died.
func (f *fixture) thinnedList(bytes, n int) gccore.Local {
	list := f.newList(bytes / 32)
	check(f.Collect())
	for o := list.Get(); o != gccore.Nil; o = o.Get(0) {
		next := o
		for i := 0; i < n && next != gccore.Nil; i++ {
			next = next.Get(0)
		}
		f.Store(o, 0, next)
	}
	check(f.Collect())
	return list
}

func TestHolesThatWereOnceTooShortCostNoRoomLater(t *testing.T) {
	const limit = 32 << 20
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.Immix} {
		for _, bytes := range []int{1000, 40 << 10} {
			f := newFixture(t, gccore.Options{Plan: plan, Limit: limit})
			list := f.thinnedList(20<<20, 3)
			buffer := f.Root(must(f.AllocSized(f.node, 0, bytes)))
			check(f.CollectNursery())
			list.Set(gccore.Nil)
			buffer.Set(gccore.Nil)
			_, length := f.fill()
			assert.Greater(t, 32*length, limit*9/10, "%v, %d bytes", plan, bytes)
		}
	}
}

func TestALowerLimitIsMetByEmptyingChunks(t *testing.T) {
	const n, kept = 3200, 128
	f := newFixture(t, gccore.Options{})
	all := f.Root(must(f.AllocSized(f.node, n, 0)))
	for i := range n {
		o := must(f.AllocSized(f.node, 0, 32<<10-32)) // a block exactly
		f.Store(all.Get(), i, o)
	}
	for i := 0; i < n; i += n / kept {
		f.FillSlots(all.Get(), i+1, n/kept-1, 0)
	}
	assert.NoError(t, f.SetLimit(kept*32<<10*3/2))
}

// The handler's own object is garbage each time, and leaves just the room for the next.
func TestAGuestThatCatchesExhaustionAndDropsNothingSoonCannotRunItsHandler(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 1 << 20})
	handler := f.Root(f.newNode(0))
	list, _ := f.fill()
	for range 20 {
		handler.Set(gccore.Nil)
		require.Error(t, f.Charge(256<<10)) // for a new reserve
		o, err := f.Alloc(f.node)
		if err != nil {
			require.ErrorIs(t, err, gccore.ErrOutOfMemory)
			list.Set(gccore.Nil)
			f.newList(10_000)
			return
		}
		handler.Set(o)
		for f.push(list, 0) == nil {
			continue
		}
	}
	t.Fatal("it collects in full several times for each object")
}

func TestRefusedLargeRequestsDoNotCostTheRoomThatIsLeft(t *testing.T) {
	const limit = 32 << 20
	f := newFixture(t, gccore.Options{Limit: limit})
	text := f.define(gccore.LayoutSpec{})
	f.newList(limit * 92 / 100 / 32)
	for _, size := range []int{limit / 4, limit / 20} {
		for range 6 {
			require.ErrorIs(t, errorOf(f.AllocSized(text, 0, size)), gccore.ErrOutOfMemory)
		}
		assert.NoError(t, errorOf(f.Alloc(f.node)))
	}
}
