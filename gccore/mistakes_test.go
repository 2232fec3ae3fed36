package gccore_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/taskapi"
)

func TestAnotherHeapsRefPanicsAndDamagesNeither(t *testing.T) {
	for delegate := range gccore.SpaceTableDelegate + 1 {
		eachPlan(t, gccore.Options{Delegate: delegate, Debug: gccore.Debug{Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
			other := newFixture(t, gccore.Options{Debug: gccore.Debug{Poison: true}})
			foreign, holder := other.Root(other.newNode(42)), f.Root(f.newNode(7))
			for _, plant := range []func(gccore.Ref){
				func(o gccore.Ref) { f.Store(holder.Get(), 0, o) },
				f.Root(gccore.Nil).Set,
				must(f.NewGlobal(gccore.Nil)).Set,
			} {
				plant(foreign.Get())
				assert.ErrorContains(t, panicOf(func() { _ = f.Collect() }), "is another heap's")
				plant(gccore.Nil)
				require.NoError(t, errors.Join(f.Collect(), other.Collect()))
				assert.Equal(t, [2]int{42, 7}, [2]int{*number(foreign.Get()), *number(holder.Get())})
			}
		})
	}
}

func TestAnotherHeapsObjectIsFoundThoughItHasMoved(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	f.Root(other.Root(other.newNode(1)).Get())
	require.NoError(t, other.CollectNursery())
	assert.ErrorContains(t, panicOf(func() { _ = f.CollectNursery() }), "is another heap's")
}

func TestTheSpaceTableDelegateFindsAnotherHeapsOldObjectInANurseryCollection(t *testing.T) {
	f, other := newFixture(t, gccore.Options{Delegate: gccore.SpaceTableDelegate}), newFixture(t, gccore.Options{})
	holder, foreign := f.Root(f.newNode(1)), other.Root(other.newNode(2))
	require.NoError(t, errors.Join(f.Collect(), other.Collect()))
	f.Store(holder.Get(), 0, foreign.Get())
	f.Touch(holder.Get())
	assert.ErrorContains(t, panicOf(func() { _ = f.CollectNursery() }), "is another heap's")
}

func TestAnotherHeapsMutatorPanicsBeforeItWrites(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	old := f.Root(f.newNode(0))
	require.NoError(t, f.Collect())
	young := f.newNode(1)
	for _, mistake := range []func(){
		func() { other.Store(old.Get(), 0, young) },
		func() { other.Touch(old.Get()) },
		func() { other.CopySlots(old.Get(), 0, young, 0, 1) },
	} {
		assert.ErrorContains(t, panicOf(mistake), "is another heap's")
	}
	assert.Equal(t, gccore.Nil, old.Get().Get(0))
	require.NoError(t, errors.Join(f.CollectNursery(), other.CollectNursery()))
}

func TestCloseEndsEveryWaitForAMutatorThatIsLost(t *testing.T) {
	f := newFixture(t, gccore.Options{}) // its own mutator is the lost one
	leader, follower := f.sibling("leader"), f.sibling("follower")
	errs := make(chan error)
	go func() {
		defer leader.Close()
		errs <- leader.Collect()
	}()
	go func() {
		defer follower.Close()
		errs <- follower.Collect()
	}()
	for !gccore.Stopping(f.heap) {
		runtime.Gosched()
	}
	go func() { errs <- errorOf(f.heap.NewMutator("late")) }()
	f.heap.Close()
	for range 3 {
		assert.ErrorIs(t, <-errs, gccore.ErrClosed)
	}
}

func TestAnUnreachableHeapGivesItsMemoryBackUnlessItIsInUse(t *testing.T) {
	drop := func(use func(m *gccore.Mutator, o gccore.Ref)) (pool *block.Pool, payload []byte, gone <-chan struct{}) {
		heap := must(gccore.New(gccore.Options{}))
		m := must(heap.NewMutator(""))
		o := must(m.AllocString(must(heap.Define(gccore.LayoutSpec{})), "still here"))
		payload = o.Bytes()
		use(m, o)
		done := make(chan struct{})
		runtime.AddCleanup(heap, func(done chan struct{}) { close(done) }, done)
		return gccore.PoolOf(heap), payload, done
	}
	pool, _, _ := drop(func(m *gccore.Mutator, _ gccore.Ref) { m.Close() })
	for tries := 0; pool.Usage().Committed > 0; tries++ {
		require.Less(t, tries, 10_000)
		runtime.GC()
	}
	for _, use := range []func(*gccore.Mutator, gccore.Ref){
		func(*gccore.Mutator, gccore.Ref) {},
		func(m *gccore.Mutator, o gccore.Ref) { check(m.Pin(o)); m.Close() },
	} {
		pool, payload, gone := drop(use)
		runtime.GC()
		<-gone
		runtime.GC()
		assert.Equal(t, "still here", string(payload))
		pool.Reset()
	}
}

func TestAPanicInOnCollectLeavesNoCharge(t *testing.T) {
	armed := false
	f := newFixture(t, gccore.Options{Limit: 8 << 20, OnCollect: func(gccore.CollectionStats) {
		if armed {
			panic("stop the guest")
		}
	}})
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{}))
	panics := 0
	for i := range 3000 {
		armed = true
		if panicOf(func() {
			if must(host.Wrap(f.Mutator, i, 10_000)); i%2 == 0 {
				check(f.Charge(100_000))
				f.heap.Uncharge(100_000)
			}
			f.churn(8 << 10)
		}) != nil {
			panics++
		}
	}
	armed = false
	require.NoError(t, f.Collect())
	assert.Positive(t, panics)
	assert.Less(t, f.heap.Stats().Charged, 4096)
}

func TestOtherMutatorsCanReadTheirObjectsAfterACallbackPanics(t *testing.T) {
	for name, plant := range map[string]func(f *fixture, shared gccore.Ref){
		"roots": func(f *fixture, shared gccore.Ref) {
			must(f.heap.AddRoots(gccore.Roots{Scan: func(visit func(gccore.Ref) gccore.Ref) { visit(shared); panic("planted") }}))
		},
		"layout": func(f *fixture, shared gccore.Ref) {
			root := f.Root(shared)
			holder := must(f.Alloc(f.define(gccore.LayoutSpec{Slots: 1, Scan: func(o gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
				visit(o.Get(0))
				panic("planted")
			}})))
			holder.Init(0, root.Get())
			root.Set(holder)
		},
	} {
		eachPlan(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
			list := f.newList(100)
			shared := list.Get().Get(0)
			f.together(1, func(f *fixture, _ int) {
				plant(f, shared)
				assert.ErrorContains(t, panicOf(func() { _ = f.CollectNursery() }), "planted", name)
			})
			assert.Equal(t, 100, listLength(list.Get()), name)
			assert.ErrorIs(t, errorOf(f.Alloc(f.node)), gccore.ErrClosed, name)
		})
	}
}

// The memory is dirty from earlier objects, and only the payload is spared the zeroing.
func TestAnObjectMadeFromBytesIsOtherwiseZero(t *testing.T) {
	eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
		l := f.define(gccore.LayoutSpec{Slots: 3})
		for _, n := range []int{0, 5, 4060, 4071, 4072, 4073, 50_001, 3 << 20} {
			data := bytes.Repeat([]byte{0xff}, n)
			for range 4 {
				must(f.AllocBytes(f.define(gccore.LayoutSpec{}), data))
				check(f.Collect())
				scope := f.Scope()
				o := f.Root(must(f.AllocBytes(l, data)))
				check(f.Collect())
				child := f.newNode(n)
				f.Store(o.Get(), 2, child)
				check(f.CollectNursery())
				assert.Equal(t, [2]gccore.Ref{}, [2]gccore.Ref{o.Get().Get(0), o.Get().Get(1)})
				assert.Equal(t, n, *number(o.Get().Get(2)))
				assert.True(t, bytes.Equal(data, o.Get().Bytes()), n)
				scope.Close()
			}
		}
	})
}

func TestBytesCanBeCopiedFromAnObjectThatMoves(t *testing.T) {
	for _, every := range []int{0, 1} {
		eachPlan(t, gccore.Options{Limit: 8 << 20, Debug: gccore.Debug{Every: every, Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
			text := f.define(gccore.LayoutSpec{})
			for _, n := range []int{2, 100, 5000, 200_000, 300_000} {
				want := bytes.Repeat([]byte("weft"), n)[:n]
				s := f.Root(must(f.AllocBytes(text, want)))
				for range 40 {
					s.Set(must(f.AllocBytes(text, s.Get().Bytes())))
				}
				assert.True(t, bytes.Equal(want, s.Get().Bytes()), n)
			}
		})
	}
}

func TestLayoutsCanBeDefinedBesideTheMarker(t *testing.T) {
	const n = 1 << 20
	f := newFixture(t, gccore.Options{})
	table, l := f.Root(must(f.AllocSized(f.node, n, 0))), f.node
	for i := range size(8*n, n) {
		if i%1000 == 0 {
			l = f.define(gccore.LayoutSpec{Slots: 2, Bytes: 8})
		}
		o := must(f.Alloc(l))
		*number(o) = i
		if old := table.Get().Get(i * 7919 % n); old != gccore.Nil && *number(old) != i-n {
			t.Fatal("lost object", i-n)
		}
		f.Store(table.Get(), i*7919%n, o)
	}
}

func TestAPanicInASliceOfMarkingEndsThatCall(t *testing.T) {
	f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}})
	armed, fired := false, false
	holder := f.Root(must(f.Alloc(f.define(gccore.LayoutSpec{Scan: func(gccore.Ref, func(gccore.Ref) gccore.Ref) {
		if fired = armed; fired {
			panic("planted")
		}
	}}))))
	list := f.Root(f.newNode(0))
	f.Store(list.Get(), 0, holder.Get())
	holder.Set(gccore.Nil)
	for range 16 << 20 / 32 {
		check(f.push(list, 0))
	}
	check(f.Collect())
	armed = true
	assert.ErrorContains(t, panicOf(func() {
		for !fired {
			check(f.push(list, 0))
		}
	}), "planted")
}

func TestARootMayHaveAnyTags(t *testing.T) {
	f := newFixture(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}})
	for _, tags := range []gccore.Ref{1, 7, 0xffff<<48 | 7} {
		tagged, next := f.Root(f.newNode(1)|tags), f.Root(f.newNode(2))
		check(f.Collect())
		assert.Equal(t, [2]int{1, 2}, [2]int{*number(tagged.Get() ^ tags), *number(next.Get())})
	}
}

func TestARefThatOutlivesItsHeapPanics(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it faults there")
	}
	for _, end := range []func(*gccore.Heap){(*gccore.Heap).Close, func(h *gccore.Heap) { check(h.Reset()) }} {
		eachPlan(t, gccore.Options{}, func(t *testing.T, f *fixture) {
			other := newFixture(t, gccore.Options{})
			holder, gone := f.Root(f.newNode(7)), other.newNode(42)
			payload := number(gone)
			f.Store(holder.Get(), 0, gone)
			other.Close()
			end(other.heap)
			newFixture(t, gccore.Options{}).newNode(42) // would get the same addresses

			assert.Zero(t, *payload)
			assert.ErrorContains(t, panicOf(func() { gone.Get(0) }), "stale Ref")
			for _, collect := range []func() error{f.CollectNursery, f.Collect} {
				assert.ErrorContains(t, panicOf(func() { _ = collect() }), "is another heap's")
			}
			assert.Equal(t, 7, *number(holder.Get()))
		})
	}
}
