package gccore_test

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/taskapi"
)

func TestAHostValueIsChargedAsItGrowsAndUntilItDies(t *testing.T) {
	eachPlan(t, gccore.Options{Limit: 4 << 20, Debug: gccore.Debug{Every: 1, Move: true, Poison: true}}, func(t *testing.T, f *fixture) {
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Name: "stack"}))
		o := f.Root(must(host.Wrap(f.Mutator, 0, 0)))
		before := f.heap.Stats().Charged
		for _, bytes := range []int{1 << 20, 3 << 20, 2 << 20} {
			require.NoError(t, host.Recharge(f.Mutator, o.Get(), bytes))
			assert.InDelta(t, before+bytes, f.heap.Stats().Charged, 1024)
		}
		assert.ErrorIs(t, host.Recharge(f.Mutator, o.Get(), 4<<20), gccore.ErrOutOfMemory)
		assert.ErrorIs(t, host.Recharge(f.Mutator, o.Get(), 1<<62), gccore.ErrOutOfMemory)
		assert.ErrorContains(t, host.Recharge(f.Mutator, o.Get(), -1), "cannot take -1 bytes")
		assert.InDelta(t, before+2<<20, f.heap.Stats().Charged, 1024)
		o.Set(gccore.Nil)
		require.NoError(t, f.Collect())
		assert.InDelta(t, before, f.heap.Stats().Charged, 1024)
	})
}

func TestOnDeathGetsEachValueOnceAndNoneThatLives(t *testing.T) {
	const n, kept = 600_000, 200_000 // enough for old values to die in a marking
	for name, end := range map[string]func(f *fixture){
		"Reset":         func(f *fixture) { f.Close(); check(f.heap.Reset()) },
		"Heap.Close":    func(f *fixture) { f.Close(); f.heap.Close() },
		"Mutator.Close": func(f *fixture) { f.heap.Close(); f.Close() },
	} {
		f, deaths, total := newFixture(t, gccore.Options{}), make([]int, n), 0
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(i int) {
			if total++; i%1000 == 0 {
				f.heap.Stats() // takes the heap's lock
			}
			deaths[i]++
		}}))
		ring := f.Root(must(f.AllocSized(f.node, kept, 0)))
		for i := range size(n, kept+1000) {
			o := must(host.Wrap(f.Mutator, i, 16))
			if i >= kept && deaths[i-kept] > 0 {
				t.Fatal("a live value was reported", i-kept)
			}
			f.Store(ring.Get(), i%kept, o)
		}
		require.NoError(t, f.Collect())
		assert.Equal(t, size(n, kept+1000)-kept, total, name)
		end(f)
		assert.Equal(t, size(n, kept+1000), total, name)
		assert.NotContains(t, deaths[:total], 0, name)
	}
}

func TestASharedHostHasNothingThatACloneCouldChange(t *testing.T) {
	spec := refsSpec()
	spec.Shared = true
	assert.ErrorContains(t, errorOf(gccore.DefineHost(newFixture(t, gccore.Options{}).heap, spec)), "Shared")
}

func TestOnDeathMayCloseTheMutator(t *testing.T) {
	for name, call := range map[string]func(*fixture, *gccore.Host[int], gccore.Local, int) error{
		"Alloc": func(f *fixture, _ *gccore.Host[int], _ gccore.Local, _ int) error { return errorOf(f.Alloc(f.node)) },
		"Wrap": func(f *fixture, h *gccore.Host[int], _ gccore.Local, _ int) error {
			return errorOf(h.Wrap(f.Mutator, 1, 1000))
		},
		"Recharge": func(f *fixture, h *gccore.Host[int], o gccore.Local, i int) error {
			return h.Recharge(f.Mutator, o.Get(), 1000*i)
		},
		"Collect": func(f *fixture, _ *gccore.Host[int], _ gccore.Local, _ int) error { return f.Collect() },
	} {
		f := newFixture(t, gccore.Options{})
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) { f.Close() }}))
		kept := f.Root(must(host.Wrap(f.Mutator, 0, 0)))
		must(host.Wrap(f.Mutator, 1, 0))
		var err error
		for i := 0; err == nil && i < 1<<20; i++ {
			err = call(f, host, kept, i)
		}
		assert.ErrorIs(t, err, gccore.ErrClosed, name)
	}
}

func goMetric(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// goObjects stands in for RSS, which other tests disturb.
func goObjects() int { return goMetric("/memory/classes/heap/objects:bytes") }

func TestDeadValuesAreCollectedBeforeTheirRoomIsUsedAgain(t *testing.T) {
	const limit, size, most = 32 << 20, 64 << 10, 24 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, onDeath := range []func([]byte){nil, func([]byte) {}} {
		for name, take := range map[string]func(*fixture) error{
			"Charge":     func(f *fixture) error { return f.Charge(most) },
			"AllocSized": func(f *fixture) error { return errorOf(f.AllocSized(f.node, 0, most)) },
		} {
			f := newFixture(t, gccore.Options{Limit: limit})
			host, scope := must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{OnDeath: onDeath})), f.Scope()
			values := make([]weak.Pointer[byte], most/size)
			for i := range values {
				value := make([]byte, size)
				values[i] = weak.Make(&value[0])
				f.Root(must(host.Wrap(f.Mutator, value, size)))
			}
			scope.Close()
			require.NoError(t, take(f))
			values = slices.DeleteFunc(values, func(p weak.Pointer[byte]) bool { return p.Value() == nil })
			assert.LessOrEqual(t, len(values), 1, "%s, with OnDeath: %t", name, onDeath != nil)
		}
	}
}

func TestDeadValuesAreCollectedBeforeACloneTakesTheirRoom(t *testing.T) {
	const limit, most = 32 << 20, 24 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var dead weak.Pointer[byte]
	for _, onDeath := range []func([]byte){nil, func([]byte) {}} {
		clones := 0
		spec := gccore.HostSpec[[]byte]{OnDeath: onDeath, Clone: func(b []byte, _ func(gccore.Ref) gccore.Ref) ([]byte, error) {
			clones++
			assert.True(t, dead.Value() == nil, "with OnDeath: %t", onDeath != nil)
			return b, nil
		}}
		original, f := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{Limit: limit})
		im := must(original.Capture(must(must(gccore.DefineHost(original.heap, spec)).Wrap(original.Mutator, nil, most))))
		value := make([]byte, most)
		dead = weak.Make(&value[0])
		must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, value, most))
		must(f.Restore(im))
		assert.Equal(t, 2, clones)
	}
}

func TestOnDeathCannotAllocateAndHoldsUpNoCollection(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 4 << 20})
	deaths, inside, resume := make(chan int, 2), make(chan error), make(chan struct{})
	var first atomic.Bool
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(i int) {
		if !first.Swap(true) {
			inside <- errorOf(f.Alloc(f.node))
			<-resume
		}
		deaths <- i
	}}))
	must(host.Wrap(f.Mutator, 1, 0))
	must(host.Wrap(f.Mutator, 2, 0))
	go func() {
		defer close(resume)
		assert.ErrorContains(t, <-inside, "in OnDeath")
		f.withOther(func(m *gccore.Mutator) { assert.NoError(t, m.Collect()) })
		assert.Len(t, deaths, 1, "the other mutator reports what was waiting")
	}()
	check(f.Collect())
	assert.ElementsMatch(t, []int{1, 2}, []int{<-deaths, <-deaths})
	assert.NoError(t, errorOf(f.Alloc(f.node)))
}

func TestOnlyACallThatNeedsTheRoomOfADyingValueWaitsForOnDeath(t *testing.T) {
	const limit, most = 32 << 20, 24 << 20
	spec := gccore.HostSpec[bool]{Clone: func(b bool, _ func(gccore.Ref) gccore.Ref) (bool, error) { return b, nil }}
	source := newFixture(t, gccore.Options{})
	image := must(source.Capture(must(must(gccore.DefineHost(source.heap, spec)).Wrap(source.Mutator, false, most))))
	var f *fixture
	fillWithGlobals := func(m *gccore.Mutator) (err error) {
		for err == nil {
			_, err = m.NewGlobal(gccore.Nil)
		}
		assert.Less(t, f.heap.Stats().Charged, limit-most+1<<20)
		return err
	}
	for name, c := range map[string]struct {
		call  func(*gccore.Mutator) error
		waits bool
		want  error
	}{
		"a small charge":    {func(m *gccore.Mutator) error { return m.Charge(1 << 20) }, false, nil},
		"Collect":           {(*gccore.Mutator).Collect, false, nil},
		"a hopeless charge": {func(m *gccore.Mutator) error { return m.Charge(limit - 1) }, false, gccore.ErrOutOfMemory},
		"globals":           {fillWithGlobals, false, gccore.ErrOutOfMemory},
		"a large charge":    {func(m *gccore.Mutator) error { return m.Charge(most) }, true, nil},
		"SetLimit":          {func(m *gccore.Mutator) error { return m.SetLimit(limit / 2) }, true, nil},
		"Restore":           {func(m *gccore.Mutator) error { return errorOf(m.Restore(image)) }, true, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			f = newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}})
			done := make(chan error, 1)
			spec.OnDeath = func(slow bool) {
				if !slow {
					return
				}
				go f.withOther(func(m *gccore.Mutator) { done <- c.call(m) })
				synctest.Wait()
				assert.Equal(t, c.waits, len(done) == 0, name)
			}
			must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, true, most))
			check(f.Collect())
			f.Blocking(func() { assert.ErrorIs(t, <-done, c.want, name) })
		})
	}
}

func TestALargeObjectIsNotFilledWhileADyingValueHasItsRoom(t *testing.T) {
	const limit, most = 32 << 20, 24 << 20
	synctest.Test(t, func(t *testing.T) {
		f, done := newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}}), make(chan error, 1)
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) {
			go f.withOther(func(m *gccore.Mutator) { done <- errorOf(m.AllocBytes(f.node, make([]byte, most))) })
			for range 10 {
				synctest.Wait()
				go f.withOther(func(m *gccore.Mutator) { must(m.Alloc(f.node)) })
			}
			synctest.Wait()
			assert.Less(t, f.heap.Stats().Committed, limit-most)
		}}))
		must(host.Wrap(f.Mutator, 0, most))
		check(f.Collect())
		f.Blocking(func() { assert.NoError(t, <-done) })
	})
}

// The largest image that fits after a dead value with no OnDeath must fit after one that has it.
func TestRestoreHasTheRoomOfASmallDyingValue(t *testing.T) {
	const limit, dead = 1 << 20, 120 << 10
	restore := func(bytes int, onDeath func(int)) error {
		source, f := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{Limit: limit})
		spec := gccore.HostSpec[int]{OnDeath: onDeath}
		must(gccore.DefineHost(source.heap, spec))
		im := must(source.Capture(must(source.AllocSized(source.node, 0, bytes))))
		must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, 0, dead))
		return errorOf(f.Restore(im))
	}
	bytes := limit
	for restore(bytes, nil) != nil {
		bytes -= 32 << 10
		require.Positive(t, bytes)
	}
	assert.NoError(t, restore(bytes, func(int) {}), "an image of %d bytes", bytes)
}

// The waiter needs only the large value's room, and must go on when that OnDeath has returned.
func TestAWaiterGoesOnOnceItsRoomIsFree(t *testing.T) {
	const limit, most = 32 << 20, 24 << 20
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, gccore.Options{Limit: limit, Tasks: taskapi.Serial{}})
		endLarge, endSmall, charged := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		large := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) { <-endLarge }}))
		small := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) { <-endSmall }}))
		f.Blocking(func() {
			go f.withOther(func(m *gccore.Mutator) {
				must(large.Wrap(m, 0, most))
				check(m.Collect())
			})
			synctest.Wait()
			go f.withOther(func(m *gccore.Mutator) { charged <- m.Charge(most) })
			synctest.Wait()
			go f.withOther(func(m *gccore.Mutator) {
				scope := m.Scope()
				m.Root(must(small.Wrap(m, 0, 0)))
				m.Root(must(small.Wrap(m, 0, 0)))
				scope.Close()
				check(m.Collect())
			})
			synctest.Wait()
			assert.Empty(t, charged, "set-up: the charge waits for the large value")
			close(endLarge)
			synctest.Wait()
			assert.Len(t, charged, 1, "the room is free, and the charge still sleeps")
			close(endSmall)
			assert.NoError(t, <-charged)
			synctest.Wait()
		})
	})
}

func TestACallReportsNoMoreDeathsThanItFound(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	var deaths atomic.Int32
	var host *gccore.Host[int]
	inside, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	addTwo := func(other *gccore.Mutator) {
		must(host.Wrap(other, 0, 0))
		must(host.Wrap(other, 0, 0))
		done <- other.Collect()
	}
	host = must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) {
		switch deaths.Add(1) {
		case 1:
			go f.withOther(addTwo)
			<-inside
		case 2:
			close(inside)
			<-resume
		}
	}}))
	must(host.Wrap(f.Mutator, 0, 0))
	check(f.Collect())
	assert.EqualValues(t, 2, deaths.Load())
	close(resume)
	f.Blocking(func() { check(<-done) })
	assert.EqualValues(t, 3, deaths.Load())
}

func TestResetDuringOnDeathTakesNoChargeFromTheNextUser(t *testing.T) {
	const size = 8 << 20
	f := newFixture(t, gccore.Options{Limit: 32 << 20})
	inside, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) {
		close(inside)
		<-resume
	}}))
	must(host.Wrap(f.Mutator, 0, size))
	f.Close()
	go func() { done <- f.heap.Reset() }()
	<-inside
	check(f.heap.Reset())
	next := must(f.heap.NewMutator("next"))
	defer next.Close()
	check(next.Charge(size))
	close(resume)
	check(<-done)
	assert.GreaterOrEqual(t, f.heap.Stats().Charged, size)
}

func TestAPanicInOnDeathLosesNoValueAndLeaksNoCharge(t *testing.T) {
	f, deaths := newFixture(t, gccore.Options{Limit: 32 << 20}), 0
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) {
		if deaths++; deaths%2 == 1 {
			panic("in OnDeath")
		}
	}}))
	wrapTwo := func() {
		defer f.Scope().Close()
		f.Root(must(host.Wrap(f.Mutator, 0, 1<<20)))
		f.Root(must(host.Wrap(f.Mutator, 0, 1<<20)))
	}
	wrapTwo()
	assert.Panics(t, func() { check(f.Collect()) })
	check(f.Collect())
	assert.Equal(t, 2, deaths)
	assert.Less(t, f.heap.Stats().Charged, 1<<20)

	wrapTwo()
	f.heap.Close()
	assert.Panics(t, f.Close)
	f.heap.Close()
	assert.Equal(t, 4, deaths)
}

func TestWalkLeavesOutAnObjectThatWrapHasNotFinished(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	var wrapping atomic.Bool
	inside, resume := make(chan struct{}), make(chan struct{})
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{OnDeath: func(int) {
		if wrapping.Swap(false) {
			close(inside)
			<-resume
		}
	}}))
	// Each Wrap finds the buffer full, so the first that collects does so for its object.
	var values []int
	go func() {
		defer close(resume)
		<-inside
		collectValue := func(o gccore.Ref) {
			if o.Layout() == host.ID() {
				values = append(values, host.Value(o))
			}
		}
		f.withOther(func(m *gccore.Mutator) { assert.NotPanics(t, func() { check(m.Walk(collectValue)) }) })
	}()
	f.Root(must(host.Wrap(f.Mutator, 1, 0)))
	filler := must(f.heap.Define(gccore.LayoutSpec{Slots: 1}))
	for wrapping.Store(true); wrapping.Load(); {
		if f.TryAlloc(filler) == gccore.Nil {
			must(host.Wrap(f.Mutator, 2, 0))
		}
	}
	assert.Equal(t, []int{1}, values)
}

func TestTheValuesOfAClosedHeapAreCollectedBeforeTheNextTakesTheirRoom(t *testing.T) {
	const limit, most = 32 << 20, 24 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, onDeath := range []func([]byte){nil, func([]byte) {}} {
		f, value := newFixture(t, gccore.Options{Limit: limit}), make([]byte, most)
		dead := weak.Make(&value[0])
		f.Root(must(must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{OnDeath: onDeath})).Wrap(f.Mutator, value, most)))
		f.heap.Close()
		f.Close()
		check(newFixture(t, gccore.Options{Limit: limit}).Charge(most))
		assert.True(t, dead.Value() == nil, "with OnDeath: %t", onDeath != nil)
	}
}

// inLargeProcess gives Go so many bytes to scan until the test ends, and leaves collecting to the heaps.
func inLargeProcess(t *testing.T, bytes int) {
	percent, server := debug.SetGCPercent(-1), make([]*int, bytes/8)
	debug.FreeOSMemory()
	t.Cleanup(debug.FreeOSMemory) // or later tests would seem to run in a large process
	t.Cleanup(func() {
		runtime.KeepAlive(server)
		server = nil
		debug.SetGCPercent(percent)
	})
}

func TestTheValuesOfManySmallHeapsAddUpToACollectionOfALargeProcess(t *testing.T) {
	const limit, size = 2 << 20, 1 << 20
	inLargeProcess(t, 64<<20)
	var first weak.Pointer[byte]
	for i := range goMetric("/gc/scan/total:bytes") / size {
		f, value := newFixture(t, gccore.Options{Limit: limit}), make([]byte, size)
		if i == 0 {
			first = weak.Make(&value[0])
		}
		must(must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{})).Wrap(f.Mutator, value, size))
		f.Close()
		f.heap.Close()
	}
	assert.True(t, first.Value() == nil)
}

func TestOpenHeapsShareWhatALargeProcessLetsWait(t *testing.T) {
	const limit, size = 8 << 20, 256 << 10
	inLargeProcess(t, 128<<20)
	var first weak.Pointer[byte]
	// Each heap has room for its dead values, until it is charged for something else.
	for range goMetric("/gc/scan/total:bytes") / limit {
		f := newFixture(t, gccore.Options{Limit: limit})
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{}))
		scope := f.Scope()
		for range limit * 3 / 4 / size {
			value := make([]byte, size)
			first = cmp.Or(first, weak.Make(&value[0]))
			f.Root(must(host.Wrap(f.Mutator, value, size)))
		}
		scope.Close()
		check(f.Collect())
		for range limit * 3 / 4 / size {
			check(f.Charge(size))
		}
	}
	assert.True(t, first.Value() == nil)
}

func TestTheValuesThatResetDropsAreCollectedWithinTheLimit(t *testing.T) {
	const limit, size = 32 << 20, 64 << 10
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f := newFixture(t, gccore.Options{Limit: limit})
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{}))
	f.Close()
	runtime.GC()
	before := goObjects()
	for range 3 {
		m := must(f.heap.NewMutator("request"))
		for range limit * 3 / 4 / size {
			m.Root(must(host.Wrap(m, make([]byte, size), size)))
		}
		assert.Less(t, goObjects()-before, limit*5/4)
		m.Close()
		check(f.heap.Reset())
	}
}

func TestTheSlicesThatAValueOutgrowsAreCollectedWithinTheLimit(t *testing.T) {
	const limit = 33 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f := newFixture(t, gccore.Options{Limit: limit})
	// The heap takes its chunk now, since under the race detector that is one of Go's objects.
	host, o := must(gccore.DefineHost(f.heap, gccore.HostSpec[*[]byte]{})), f.Root(must(f.Alloc(f.node)))
	debug.FreeOSMemory()
	before, most, scannable := goObjects(), 0, goMetric("/gc/scan/total:bytes")
	for first := 40; first < 80; first += 5 {
		stack := new(make([]byte, first))
		o.Set(must(host.Wrap(f.Mutator, stack, first)))
		for host.Recharge(f.Mutator, o.Get(), 3*len(*stack)) == nil {
			*stack = make([]byte, 2*len(*stack))
			most = max(most, goObjects()-before)
			check(host.Recharge(f.Mutator, o.Get(), len(*stack)))
		}
	}
	assert.Greater(t, most, limit/2)
	assert.Less(t, most, limit*11/10+max(scannable/4, before/16))
}

func TestAValueThatGoCollectedAroundBeforeItWasWrappedCountsOnceDead(t *testing.T) {
	const limit = 32 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f := newFixture(t, gccore.Options{Limit: limit})
	host := must(gccore.DefineHost(f.heap, gccore.HostSpec[[]byte]{}))
	must(host.Wrap(f.Mutator, make([]byte, limit/2), limit/2))
	body := make([]byte, limit/2)
	check(f.Shrink())
	first := weak.Make(&body[0])
	must(host.Wrap(f.Mutator, body, len(body)))
	check(f.Charge(limit * 7 / 8))
	assert.Nil(t, first.Value())
}

func TestChargesThatStandForNothingDoNotHaveALargeProcessCollected(t *testing.T) {
	// A collection for this heap also takes the garbage of earlier tests.
	first := newFixture(t, gccore.Options{Limit: 128 << 20})
	must(must(gccore.DefineHost(first.heap, gccore.HostSpec[[]byte]{})).Wrap(first.Mutator, make([]byte, 64<<20), 64<<20))
	check(first.Shrink())
	inLargeProcess(t, 128<<20)
	f := newFixture(t, gccore.Options{Limit: 2 << 20})
	host, forced := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{})), goMetric("/gc/cycles/forced:gc-cycles")
	for range 100 {
		require.ErrorIs(t, errorOf(host.Wrap(f.Mutator, 0, 1<<30)), gccore.ErrOutOfMemory)
		check(f.Charge(1 << 20))
		f.heap.Uncharge(1 << 20)
	}
	assert.Equal(t, forced, goMetric("/gc/cycles/forced:gc-cycles"))
}
