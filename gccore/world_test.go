package gccore_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/taskapi"
)

// together runs body on n mutators at once, with the fixture's own blocked.
func (f *fixture) together(n int, body func(f *fixture, i int)) {
	f.Blocking(func() {
		var all sync.WaitGroup
		for i := range n {
			all.Go(func() {
				f := f.sibling("worker")
				defer f.Close()
				body(f, i)
			})
		}
		all.Wait()
	})
}

func TestMutatorsShareObjects(t *testing.T) {
	const mutators = 4
	length := size(20_000, 2000)
	for _, slots := range []int{mutators, 5000} {
		eachPlan(t, gccore.Options{Limit: 8 << 20}, func(t *testing.T, f *fixture) {
			shared := must(f.NewGlobal(must(f.AllocSized(f.node, slots, 0))))
			hash := gccore.Hash(shared.Get())
			f.together(mutators, func(f *fixture, i int) {
				for n := range length {
					f.churn(512)
					o := f.newNode(n)
					o.Init(0, shared.Get().Get(i))
					f.Store(shared.Get(), i, o)
				}
				assert.Equal(t, hash, gccore.Hash(shared.Get()))
			})
			for i := range mutators {
				assert.Equal(t, length, listLength(shared.Get().Get(i)))
			}
		})
	}
}

func TestThousandsOfStagesEndUnderInjectedYields(t *testing.T) {
	for _, tasks := range []taskapi.TaskSystem{taskapi.Serial{}, taskapi.NewGoroutines(5)} {
		f := newFixture(t, gccore.Options{Plan: gccore.SemiSpace, Tasks: tasks})
		yielding := f.define(gccore.LayoutSpec{Slots: 2, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
			if gccore.Hash(o)%16 == 0 {
				runtime.Gosched()
			}
			scanSlots(o, visit)
		}})
		// Only shards keep these alive, and shards always go to the crew.
		trees := make([]gccore.Ref, 6)
		require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnProcess: func(c trace.Collection) {
			c.Parallel(len(trees), func(i int, q *trace.Queue, w trace.Worker) {
				runtime.Gosched()
				trees[i] = c.Delegate().TraceObject(q, trees[i], w)
			})
		}}))
		for i := range trees {
			trees[i] = f.newTree(yielding, 4)
		}
		f.together(3, func(f *fixture, i int) {
			for range size(1000, 100) {
				check(f.Collect())
				assert.Equal(t, 31, treeSize(trees[i]))
			}
		})
	}
}

func TestStoppedMutatorsHelpTrace(t *testing.T) {
	f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}})
	var both sync.WaitGroup
	both.Add(2)
	require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnProcess: func(c trace.Collection) {
		c.Parallel(2, func(int, *trace.Queue, trace.Worker) { both.Done(); both.Wait() })
	}}))
	stop := f.spin(func(f *fixture) { f.Safepoint() })
	require.NoError(t, f.Collect())
	stop()
	assert.Equal(t, 2, f.heap.Stats().Last.Workers)
}

// spin repeats step on another mutator until stop is called.
func (f *fixture) spin(step func(*fixture)) (stop func()) {
	other := f.sibling("spinner")
	var stopped atomic.Bool
	var done sync.WaitGroup
	done.Go(func() {
		defer other.Close()
		for !stopped.Load() {
			step(other)
		}
	})
	return func() {
		stopped.Store(true)
		f.Blocking(done.Wait)
	}
}

func TestACollectingLoopStarvesNobody(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	defer f.spin(func(f *fixture) { check(f.Collect()) })()
	for seen := 0; seen < 1000; {
		f.Safepoint()
		now := f.heap.Stats().Collections
		require.LessOrEqual(t, now, seen+1, "this mutator must run between any two collections")
		seen = now
	}
}

// On one processor, the next pause is always waiting by the time that this mutator runs again.
func TestALateMutatorGetsATurn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) { // so that no turn ends by the clock
		f := newFixture(t, gccore.Options{})
		defer f.spin(func(f *fixture) { check(f.Collect()) })()
		for f.heap.Stats().Collections < 2 {
			f.Safepoint()
			runtime.Gosched()
		}
		for range 10_000 {
			f.Safepoint()
		}
		assert.Less(t, f.heap.Stats().Collections, 100)
	})
}

// Without an interrupt, a mutator that seldom allocates would hold up a pause until its block was full.
func TestTheNextAllocationStopsAMutator(t *testing.T) {
	for name, alloc := range map[string]func(*fixture, *gccore.Layout) (gccore.Ref, error){
		"Alloc":       func(f *fixture, _ *gccore.Layout) (gccore.Ref, error) { return f.Alloc(f.node) },
		"AllocSized":  func(f *fixture, l *gccore.Layout) (gccore.Ref, error) { return f.AllocSized(l, 20, 0) },
		"AllocString": func(f *fixture, l *gccore.Layout) (gccore.Ref, error) { return f.AllocString(l, "text") },
	} {
		t.Run(name, func(t *testing.T) {
			eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
				layout, leader := f.define(gccore.LayoutSpec{Name: "sized"}), f.sibling("leader")
				must(alloc(f, layout))
				var led sync.WaitGroup
				defer f.Blocking(led.Wait)
				led.Go(func() {
					defer leader.Close()
					check(leader.Collect())
				})
				for !gccore.Stopping(f.heap) {
					runtime.Gosched()
				}
				require.Zero(t, f.heap.Stats().Collections) // this waits for the leader to let go of the lock
				must(alloc(f, layout))
				assert.Equal(t, 1, f.heap.Stats().Collections)
			})
		})
	}
}

func TestAnInterruptedMutatorKeepsItsBuffer(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC, Limit: gccore.MinLimit})
	for range 100 {
		f.newNode(0)
		f.Blocking(func() {})
		f.newNode(0)
		require.NoError(t, f.Exclusive(func() {}))
	}
	assert.Equal(t, 32<<10, f.heap.Stats().Allocated)
}

type lineWriter chan string

func (w lineWriter) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func TestAMutatorThatKeepsOthersWaitingIsNamed(t *testing.T) {
	lines := make(lineWriter)
	f := newFixture(t, gccore.Options{Logger: zerolog.New(lines).Level(zerolog.WarnLevel)})
	slow := f.sibling("sluggard")
	var line string
	go func() {
		line = <-lines
		slow.Close()
	}()
	require.NoError(t, f.Collect())
	assert.Contains(t, line, `"mutators":["sluggard"]`)
}

func TestABlockedMutatorCannotAllocate(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	f.newNode(0)
	f.Blocking(func() { assert.ErrorContains(t, errorOf(f.Alloc(f.node)), "inside its own Blocking") })
	f.Root(f.newNode(0))
	check(f.Walk(func(gccore.Ref) { assert.ErrorContains(t, errorOf(f.Alloc(f.node)), "a callback that runs in a pause") }))
	f.newNode(0)
}

func TestShortLivedMutatorsReuseOneBuffer(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC, Limit: gccore.MinLimit})
	for range 1000 {
		f.together(1, func(f *fixture, _ int) { f.newNode(0) })
	}
	assert.Equal(t, 32<<10, f.heap.Stats().Allocated)
}

func TestNotificationsMayAllocateAndCollect(t *testing.T) {
	var f *fixture
	nested := false
	reenter := func() {
		if !nested {
			nested = true
			f.churn(1024)
			check(f.CollectNursery())
			nested = false
		}
	}
	f = newFixture(t, gccore.Options{Debug: gccore.Debug{Verify: true, Move: true}, OnCollect: func(gccore.CollectionStats) { reenter() }})
	require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnNotify: reenter}))
	assert.Equal(t, 20_000, listLength(f.newList(20_000).Get()))
	assert.Greater(t, f.heap.Stats().Collections, 2)
}

func TestAWordLocalKeepsItsWordUnderAnyEncoding(t *testing.T) {
	f := newFixture(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
	const allTags = 0xffff<<48 | 7
	for _, e := range []gccore.Encoding{{}, {Mask: 1}, {Mask: allTags, Tag: allTags}, {Mask: allTags, Tag: 0x8001<<48 | 4}} {
		word := e.Box(f.newNode(5)) | allTags&^e.Mask
		boxed, plain, immediate := f.RootWord(e, word), f.Root(f.newNode(6)), f.RootWord(e, word^e.Mask)
		require.NoError(t, f.Collect())
		assert.Equal(t, word.WithRef(boxed.Get().Ref()), boxed.Get())
		assert.Equal(t, [2]int{5, 6}, [2]int{*number(boxed.Get().Ref()), *number(plain.Get())})
		assert.Equal(t, e.Mask != 0, immediate.Get() == word^e.Mask)
	}
}
