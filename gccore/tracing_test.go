package gccore_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/taskapi"
)

func TestANurseryCollectionJudgesOnlyTheYoung(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 64 << 20})
	old, oldLarge := f.Root(f.newNode(0)), f.Root(must(f.AllocSized(f.node, 0, 20_000)))
	require.NoError(t, f.Collect())
	want := map[gccore.Ref]bool{
		old.Get(): true, oldLarge.Get(): true, must(f.AllocImmortal(f.node, 1, 0)): true,
		f.newNode(0): false, must(f.AllocSized(f.node, 0, 20_000)): false,
	}
	old.Set(gccore.Nil)
	oldLarge.Set(gccore.Nil)
	got := map[gccore.Ref]bool{}
	require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnProcess: func(c trace.Collection) {
		assert.True(t, c.Nursery())
		for o := range want {
			_, got[o] = c.Locate(o)
		}
	}}))
	require.NoError(t, f.CollectNursery())
	assert.Equal(t, want, got)
}

func TestAHookTracesThroughTheDelegate(t *testing.T) {
	for delegate := range gccore.SpaceTableDelegate + 1 {
		eachPlan(t, gccore.Options{Delegate: delegate, Debug: gccore.Debug{Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
			lists := make([]gccore.Ref, 8)
			scope := f.Scope()
			for i := range lists {
				lists[i] = f.newList(10).Get()
			}
			scope.Close()
			visits := 0
			require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnProcess: func(c trace.Collection) {
				c.WatchVisits(func(old gccore.Ref) {
					now, reached := c.Locate(old)
					assert.True(t, reached)
					assert.Equal(t, c.Delegate().MayMoveObjects(), now != old)
					visits++
				})
				c.Parallel(len(lists), func(i int, q *trace.Queue, w trace.Worker) {
					lists[i] = c.Delegate().TraceObject(q, lists[i], w)
				})
			}}))
			require.NoError(t, f.Collect())
			assert.Equal(t, 80, visits)
			for _, list := range lists {
				assert.Equal(t, 10, listLength(list))
			}
		})
	}
}

func TestAChildThatCannotBeUpdatedStaysThoughASlotReachesItFirst(t *testing.T) {
	eachPlan(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
		holders := f.define(gccore.LayoutSpec{Slots: 1, Pinning: true, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) { visit(o.Get(0)) }})
		holder := f.Root(must(f.Alloc(holders)))
		for _, collect := range []func() error{f.CollectNursery, f.CollectNursery, f.Collect} {
			child := f.Root(f.newNode(5))
			at := child.Get()
			f.Store(holder.Get(), 0, at)
			require.NoError(t, collect())
			assert.Equal(t, at, child.Get())
			assert.Equal(t, 5, *number(at))
		}
	})
}

func TestAPinLastsNoLongerThanItIsHeld(t *testing.T) {
	f := newFixture(t, gccore.Options{Debug: gccore.Debug{Move: true}})
	o := f.newNode(1)
	root := f.Root(o)
	check(f.Pin(o))
	check(f.Pin(o))
	for range 2 {
		require.NoError(t, f.Collect())
		assert.Equal(t, o, root.Get())
		f.Unpin(o)
	}
	require.NoError(t, f.Collect())
	assert.NotEqual(t, o, root.Get())
}

func TestALongListNeedsNoDeepStack(t *testing.T) {
	f, length := newFixture(t, gccore.Options{Limit: 1 << 30}), size(10_000_000, 100_000)
	list := f.newList(length)
	require.NoError(t, f.Collect())
	assert.Equal(t, length, listLength(list.Get()))
	assert.Equal(t, 32*length, f.heap.Stats().Last.Survived)
}

func TestOneLongArrayIsSharedBetweenWorkers(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.Immix, Limit: 1 << 30, Tasks: taskapi.NewGoroutines(2)})
	length := size(10_000_000, 200_000)
	// Halfway through, one scan waits for another, which takes a second worker.
	var countdown atomic.Int64
	leaf := f.define(gccore.LayoutSpec{Scan: func(gccore.Ref, func(gccore.Ref) gccore.Ref) {
		for waits := countdown.Add(-1) == 0; waits && countdown.Load() == 0; {
			runtime.Gosched()
		}
	}})
	array := f.Root(must(f.AllocSized(f.node, length, 0)))
	for i := range length {
		o := must(f.Alloc(leaf))
		f.Store(array.Get(), i, o)
	}
	countdown.Store(int64(length / 2))
	require.NoError(t, f.Collect())
	assert.Equal(t, 8+16*length, f.heap.Stats().Last.Survived)
	assert.Equal(t, 2, f.heap.Stats().Last.Workers)
}

type countedLaunches struct {
	taskapi.TaskSystem
	launches int
}

func (c *countedLaunches) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, c0, c1, c2 int) {
	c.launches++
	c.TaskSystem.Launch(h, f, data, c0, c1, c2)
}

// The list shifts the points at which the leader looks at its queue.
func TestATreeThatIsScannedByCallbackCallsForHelp(t *testing.T) {
	tasks := &countedLaunches{TaskSystem: taskapi.NewGoroutines(2)}
	f := newFixture(t, gccore.Options{Plan: gccore.MarkSweep, Tasks: tasks})
	f.node = f.define(gccore.LayoutSpec{Slots: 2, Bytes: 8, Scan: scanSlots})
	f.Root(f.newTree(f.node, 13))
	list := f.Root(gccore.Nil)
	for i := range size(256, 16) {
		check(f.push(list, i))
		before := tasks.launches
		require.NoError(t, f.Collect())
		require.Greater(t, tasks.launches, before, "beside a list of %d", i+1)
	}
}

func TestWorkersRacingForTheLastOfTheRoomLeaveOneVersion(t *testing.T) {
	const objects, arrays, limit = 12_000, 4, 8 << 20
	for delegate := range gccore.SpaceTableDelegate + 1 {
		for range size(50, 4) {
			f := newFixture(t, gccore.Options{Limit: limit, Delegate: delegate, Tasks: taskapi.NewGoroutines(4)})
			var tables [arrays]gccore.Local
			for i := range tables {
				tables[i] = f.Root(must(f.AllocSized(f.node, objects, 0)))
			}
			require.NoError(t, f.Collect())
			before := make([]gccore.Ref, objects)
			for i := range objects {
				before[i] = f.newNode(i)
				for _, table := range tables {
					f.Store(table.Get(), i, before[i])
				}
			}
			// This leaves room for about three quarters of the copies.
			f.heap.Overdraw(limit - f.heap.Stats().Last.Used - 32*objects*7/4)
			require.NoError(t, f.CollectNursery())
			moved := 0
			for i := range objects {
				o := tables[0].Get().Get(i)
				for _, table := range tables {
					if table.Get().Get(i) != o || *number(o) != i {
						t.Fatalf("object %d has two versions", i)
					}
				}
				if o != before[i] {
					moved++
				}
			}
			require.True(t, 0 < moved && moved < objects, "the room must run out on the way, but %d moved", moved)
			f.Close()
			f.heap.Close()
		}
	}
}

func TestACycleThroughAGoValueIsCollected(t *testing.T) {
	type closure struct{ captured gccore.Ref }
	eachPlan(t, gccore.Options{Debug: gccore.Debug{Every: 1, Move: true, Poison: true, Verify: true}}, func(t *testing.T, f *fixture) {
		closures := must(gccore.DefineHost(f.heap, gccore.HostSpec[*closure]{
			Name: "closure",
			Scan: func(c *closure, visit func(gccore.Ref) gccore.Ref) { c.captured = visit(c.captured) },
		}))
		value := &closure{f.newNode(3)}
		gone := weak.Make(value)
		root := f.Root(must(closures.Wrap(f.Mutator, value, 0)))
		f.Store(value.captured, 0, root.Get())
		require.NoError(t, f.Collect())
		captured := closures.Value(root.Get()).captured
		assert.Equal(t, 3, *number(captured))
		assert.ErrorContains(t, panicOf(func() { closures.Value(captured) }), `not a "closure"`)

		root.Set(gccore.Nil)
		require.NoError(t, f.Collect())
		assert.Zero(t, f.heap.Stats().Last.Survived)
		runtime.GC()
		assert.Nil(t, gone.Value())
	})
}

func TestHashesDifferThoughAddressesRepeat(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	hashes, addresses := map[uint64]bool{}, map[gccore.Ref]bool{}
	for range 1000 {
		o := f.newNode(0)
		hashes[gccore.Hash(o)], addresses[o] = true, true
		check(f.CollectNursery())
	}
	assert.Len(t, addresses, 1)
	assert.Len(t, hashes, 1000)
}

// There are enough survivors that some are copied and the rest stay where they are.
func TestWorkersThatMeetAtAnObjectAgreeOnWhereItGoes(t *testing.T) {
	const objects, holders, width = 80_000, 1500, 500
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.SemiSpace} {
		f := newFixture(t, gccore.Options{Plan: plan, Debug: gccore.Debug{Poison: true}})
		gccore.PoolOf(f.heap).Allow(64<<20, 1, 128<<20)
		all, fan := f.Root(must(f.AllocSized(f.node, objects, 0))), f.Root(must(f.AllocSized(f.node, holders, 0)))
		for i := range objects {
			o := must(f.AllocSized(f.node, 2, 8+8*(i%10)))
			*number(o) = i
			f.Store(all.Get(), i, o)
		}
		first := func(holder int) int { return holder * (objects - width) / holders }
		for i := range holders {
			holder := must(f.AllocSized(f.node, width, 0))
			f.CopySlots(holder, 0, all.Get(), first(i), width)
			f.Store(fan.Get(), i, holder)
		}
		require.NoError(t, f.CollectNursery())
		for i := range holders {
			for k := range width {
				if o := fan.Get().Get(i).Get(k); o != all.Get().Get(first(i)+k) || *number(o) != first(i)+k {
					require.Failf(t, "an object has two versions", "%v: holder %d, slot %d", plan, i, k)
				}
			}
		}
	}
}

func TestAStoreToALargeArrayRemembersOneSlot(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	array := f.Root(must(f.AllocSized(f.node, 100_000, 0)))
	require.NoError(t, f.Collect())
	young := f.Root(must(f.AllocSized(f.node, 2, 0)))
	o := f.newNode(9)
	young.Get().Init(1, o)
	before := f.heap.Stats().Charged
	for range 100_000 {
		f.Store(array.Get(), 70_000, o)
		f.CopySlots(array.Get(), 99_998, young.Get(), 0, 2)
	}
	young.Set(gccore.Nil)
	require.NoError(t, f.Charge(0))
	assert.Less(t, f.heap.Stats().Charged-before, 1024)
	require.NoError(t, f.CollectNursery())
	assert.Equal(t, 9, *number(array.Get().Get(70_000)))
	assert.Equal(t, array.Get().Get(70_000), array.Get().Get(99_999))
}

func TestIndicesAreChecked(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	for _, n := range []int{0, 2, 65_534, 65_535, 65_536} {
		o := must(f.AllocSized(f.node, n, n))
		assert.Equal(t, n, o.Len())
		assert.Len(t, o.Bytes(), n)
		for _, i := range []int{-1, n} {
			assert.ErrorContains(t, panicOf(func() { o.Get(i) }), "out of range")
			assert.ErrorContains(t, panicOf(func() { f.Store(o, i, o) }), "out of range")
			assert.ErrorContains(t, panicOf(func() { f.CopySlots(o, i, o, 0, 1) }), "cannot copy")
			assert.ErrorContains(t, panicOf(func() { f.CopySlots(o, 0, o, i, 1) }), "cannot copy")
		}
	}
	tagged := f.Root(must(f.Alloc(f.define(gccore.LayoutSpec{Slots: 1, Encoding: gccore.Encoding{Mask: 1}}))))
	plain := f.newNode(0)
	assert.ErrorContains(t, panicOf(func() { f.CopySlots(plain, 0, tagged.Get(), 0, 1) }), "encodings differ")
}
