package gccore_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, o := range map[string]gccore.Options{
		"no plan 9":       {Plan: 9},
		"no delegate 7":   {Delegate: 7},
		"1000 bytes":      {Limit: 1000},
		"-1 bytes":        {Limit: -1},
		"Debug.Every is ": {Debug: gccore.Debug{Every: -1}},
	} {
		_, err := gccore.New(o)
		assert.ErrorContains(t, err, want)
	}
	f := newFixture(t, gccore.Options{})
	for want, spec := range map[string]gccore.LayoutSpec{
		"-1 slots":            {Slots: -1},
		"needs a Scan":        {Pinning: true},
		"covers address bits": {Encoding: gccore.Encoding{Mask: 15}},
		"outside its mask":    {Encoding: gccore.Encoding{Mask: 1, Tag: 2}},
	} {
		_, err := f.heap.Define(spec)
		assert.ErrorContains(t, err, want)
	}
	_, err := f.heap.AddRoots(gccore.Roots{Name: "empty"})
	assert.ErrorContains(t, err, "neither Stack nor Scan")
}

func TestPlansParseByName(t *testing.T) {
	var p gccore.Plan
	require.NoError(t, p.UnmarshalText([]byte("SemiSpace")))
	assert.Equal(t, "semispace", string(must(p.MarshalText())))
	assert.ErrorContains(t, p.UnmarshalText([]byte("g1")), "genimmix, immix")
}

func TestAnotherHeapsObjectsAndLayoutsAreRefused(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	foreign := other.newNode(1)
	assert.True(t, f.heap.Contains(f.newNode(2)))
	assert.ErrorContains(t, errorOf(f.Alloc(other.node)), "another heap")
	assert.ErrorContains(t, errorOf(f.AllocSized(other.node, 1, 1)), "another heap")
	for _, r := range []gccore.Ref{foreign, 0x11, 1 << 60} {
		assert.False(t, f.heap.Contains(r))
		assert.ErrorContains(t, f.Pin(r), "not an object of this heap")
	}
	assert.Error(t, f.Pin(gccore.Nil))
	assert.ErrorContains(t, panicOf(func() { f.Unpin(foreign) }), "not pinned")
}

func TestAClosedHeapGivesErrors(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	o := f.newNode(7)
	global := must(f.NewGlobal(o))
	f.heap.Close()
	f.heap.Close()
	<-f.heap.Done()

	assert.Equal(t, gccore.Nil, f.TryAlloc(f.node))
	for _, err := range []error{
		errorOf(f.Alloc(f.node)), errorOf(f.AllocSized(f.node, 1, 1)), errorOf(f.AllocImmortal(f.node, 1, 1)),
		errorOf(f.NewGlobal(o)), f.Pin(o), f.Charge(1), f.Collect(), f.CollectNursery(), f.Walk(nil),
		errorOf(f.heap.NewMutator("late")), errorOf(f.heap.Define(gccore.LayoutSpec{})), f.heap.Reset(),
		errorOf(f.heap.AddRoots(gccore.Roots{Scan: func(func(gccore.Ref) gccore.Ref) {}})),
	} {
		assert.ErrorIs(t, err, gccore.ErrClosed)
	}
	assert.Equal(t, 7, *number(o), "objects last until the last mutator closes")
	f.Close()
	assert.Zero(t, f.heap.Stats().Committed)
	assert.Equal(t, gccore.Nil, global.Get())
}

func errorOf[T any](_ T, err error) error { return err }

func TestClosingUnderLoadStopsEveryMutator(t *testing.T) {
	for range size(100, 10) {
		f := newFixture(t, gccore.Options{Limit: 1 << 20})
		var started, finished sync.WaitGroup
		f.Close()
		for range 4 {
			started.Add(1)
			finished.Go(func() {
				f := f.sibling("worker")
				defer f.Close()
				f.churn(1 << 19)
				started.Done()
				var err error
				for err == nil {
					_, err = f.Alloc(f.node)
				}
				assert.ErrorIs(t, err, gccore.ErrClosed)
			})
		}
		started.Wait()
		f.heap.Close()
		finished.Wait()
		assert.Zero(t, f.heap.Stats().Committed)
	}
}

func TestResetDropsAllButLayouts(t *testing.T) {
	eachPlan(t, gccore.Options{Debug: gccore.Debug{Verify: true}}, func(t *testing.T, f *fixture) {
		resets := 0
		require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnReset: func() { resets++ }}))
		assert.Error(t, f.heap.SetHook(gccore.HookFuncs{}))
		names := must(gccore.DefineHost(f.heap, gccore.HostSpec[string]{Name: "name"}))
		global := must(f.NewGlobal(must(names.Wrap(f.Mutator, "old", 1000))))
		check(f.Pin(f.newList(10_000).Get()))
		must(f.AllocImmortal(f.node, 1, 1))
		assert.ErrorContains(t, f.heap.Reset(), "close mutator main")

		f.Close()
		require.NoError(t, f.heap.Reset())
		assert.Equal(t, gccore.Stats{}, f.heap.Stats())
		assert.Equal(t, gccore.Nil, global.Get())
		assert.Equal(t, 1, resets)

		f = f.sibling("again")
		defer f.Close()
		name := f.Root(must(names.Wrap(f.Mutator, "new", 0)))
		require.NoError(t, f.Collect())
		assert.Equal(t, "new", names.Value(name.Get()))
		assert.Equal(t, 16, f.heap.Stats().Last.Survived)
	})
}

func TestAPanicInACallbackClosesTheHeapAndFreesTheOthers(t *testing.T) {
	planted := errors.New("planted")
	for _, victim := range []int64{1, 100_000} { // while the leader is alone, and in a stage
		f := newFixture(t, gccore.Options{Plan: gccore.Immix, Tasks: taskapi.NewGoroutines(3)})
		var countdown atomic.Int64
		faulty := f.define(gccore.LayoutSpec{Slots: 2, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
			if countdown.Add(-1) == 0 {
				panic(planted)
			}
			scanSlots(o, visit)
		}})
		f.Root(f.newTree(faulty, 16))
		other := f.sibling("other")
		var others sync.WaitGroup
		others.Go(func() {
			defer other.Close()
			for other.Charge(0) == nil {
				runtime.Gosched()
			}
		})
		countdown.Store(victim)
		assert.ErrorIs(t, panicOf(func() { _ = f.Collect() }), planted)
		others.Wait()
		assert.ErrorIs(t, f.Collect(), gccore.ErrClosed)
	}
}

func TestRootsAreRemovedInAnyOrder(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	scanned, want := map[int]bool{}, map[int]bool{}
	add := func(i int) func() {
		want[i] = true
		return must(f.heap.AddRoots(gccore.Roots{Scan: func(func(gccore.Ref) gccore.Ref) { scanned[i] = true }}))
	}
	var removers []func()
	for i := range 20 {
		removers = append(removers, add(i))
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(20)[1:] {
		removers[i]()
		removers[i]()
		delete(want, i)
		clear(scanned)
		require.NoError(t, f.Collect())
		require.Equal(t, want, scanned)
	}

	f.Close()
	require.NoError(t, f.heap.Reset())
	clear(scanned)
	add(20)
	for _, remove := range removers {
		remove()
	}
	f = f.sibling("second")
	defer f.Close()
	require.NoError(t, f.Collect())
	assert.Equal(t, map[int]bool{20: true}, scanned)
}

// Go's maps never shrink, and every collection reads the table of pins.
func TestUnpinningGivesTheTableBack(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.MarkSweep})
	goBytes := func() int {
		var s runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&s)
		return int(s.HeapAlloc)
	}
	list := f.newList(100_000)
	for o := list.Get(); o != gccore.Nil; o = o.Get(0) {
		check(f.Pin(o))
	}
	full := goBytes()
	for o := list.Get().Get(0); o != gccore.Nil; o = o.Get(0) {
		f.Unpin(o)
	}
	assert.Less(t, goBytes(), full-1<<20)
	f.Unpin(list.Get())
}
