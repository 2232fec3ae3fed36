package gccore_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/trace"
)

type refs struct{ all []gccore.Ref }

func refsSpec() gccore.HostSpec[*refs] {
	return gccore.HostSpec[*refs]{
		Name: "refs",
		Scan: func(v *refs, visit func(gccore.Ref) gccore.Ref) {
			for i, r := range v.all {
				v.all[i] = visit(r)
			}
		},
		Clone: func(v *refs, _ func(gccore.Ref) gccore.Ref) (*refs, error) { return &refs{slices.Clone(v.all)}, nil },
	}
}

func TestAnImageOfAnyPlanIsRestoredToAnyOther(t *testing.T) {
	const length = 150_000 // several segments
	for from := range gccore.NoGC + 1 {
		f := newFixture(t, gccore.Options{Plan: from})
		list, large := f.newList(length), f.Root(must(f.AllocSized(f.node, 300_000, 8)))
		f.Store(large.Get(), 299_999, list.Get())
		hashes := [2]uint64{gccore.Hash(list.Get()), gccore.Hash(large.Get())}
		image := must(f.Capture(large.Get(), gccore.Nil))
		f.Close()
		f.heap.Close()

		for to := range gccore.NoGC + 1 {
			f := newFixture(t, gccore.Options{Plan: to, Limit: 32 << 20})
			roots := must(f.Restore(image))
			require.Equal(t, gccore.Nil, roots[1])
			large := f.Root(roots[0])
			for o := f.Root(large.Get().Get(299_999)); o.Get() != gccore.Nil; o.Set(o.Get().Get(0)) {
				child := f.newNode(-*number(o.Get()))
				f.Store(o.Get(), 1, child)
			}
			f.churn(4 << 20)
			sum := 0
			require.NoError(t, f.Walk(func(o gccore.Ref) { sum += *number(o) }))
			list := large.Get().Get(299_999)
			assert.Equal(t, [3]int{0, length, 1 - length}, [3]int{sum, listLength(list), *number(list.Get(1))}, "%v to %v", from, to)
			assert.Equal(t, hashes, [2]uint64{gccore.Hash(list), gccore.Hash(large.Get())})
			f.Close()
			f.heap.Close()
		}
	}
}

func TestClonesOnManyGoroutinesSeeNothingOfEachOther(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	host := must(gccore.DefineHost(f.heap, refsSpec()))
	image := must(f.Capture(must(host.Wrap(f.Mutator, &refs{[]gccore.Ref{f.newNode(7)}}, 0))))
	var clones sync.WaitGroup
	for id := range 8 {
		clones.Go(func() {
			for range 20 {
				f := newFixture(t, gccore.Options{Limit: gccore.MinLimit, Debug: gccore.Debug{Move: true, Verify: true}})
				host := must(gccore.DefineHost(f.heap, refsSpec()))
				v := host.Value(f.Root(must(f.Restore(image))[0]).Get())
				*number(v.all[0]) += id
				f.churn(200 << 10)
				check(f.Collect())
				assert.Equal(t, 7+id, *number(v.all[0]))
			}
		})
	}
	clones.Wait()
}

func TestCaptureNamesWhatItCannotCopyAndChangesNothing(t *testing.T) {
	for finding, change := range map[string]func(*gccore.HostSpec[*refs]){
		"neither Clone nor Shared": func(s *gccore.HostSpec[*refs]) { s.Clone = nil },
		"shares a place": func(s *gccore.HostSpec[*refs]) {
			s.Clone = func(v *refs, _ func(gccore.Ref) gccore.Ref) (*refs, error) { return &refs{v.all}, nil }
		},
		"still refers to this heap": func(s *gccore.HostSpec[*refs]) {
			s.Pinning, s.Scan = true, func(v *refs, visit func(gccore.Ref) gccore.Ref) { visit(v.all[0]) }
		},
		"it is running": func(s *gccore.HostSpec[*refs]) {
			s.Clone = func(*refs, func(gccore.Ref) gccore.Ref) (*refs, error) { return nil, errors.New("it is running") }
		},
	} {
		f, spec := newFixture(t, gccore.Options{Debug: gccore.Debug{Verify: true}}), refsSpec()
		change(&spec)
		v := &refs{[]gccore.Ref{f.newNode(7)}}
		root := f.Root(must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, v, 0)))
		err := errorOf(f.Capture())
		assert.ErrorContains(t, err, `host "refs"`)
		assert.ErrorContains(t, err, finding)
		require.NoError(t, f.Collect())
		assert.Equal(t, 7, *number(v.all[0]))
		root.Set(gccore.Nil)
		assert.NoError(t, errorOf(f.Capture()), "a dead value is no obstacle")
	}
}

func TestCaptureRefusesALayoutThatKeepsItsRefsInGo(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	var side gccore.Ref
	holder := f.Root(must(f.Alloc(f.define(gccore.LayoutSpec{Name: "handle", Scan: func(_ gccore.Ref, visit func(gccore.Ref) gccore.Ref) {
		side = visit(side)
	}}))))
	side = f.newNode(7)
	f.Touch(holder.Get())
	assert.ErrorContains(t, errorOf(f.Capture()), `layout "handle"`)
	assert.True(t, f.heap.Contains(side))
}

type plainHook struct{}

func (plainHook) Prepare(trace.Collection) {}
func (plainHook) Process(trace.Collection) {}
func (plainHook) Notify()                  {}
func (plainHook) Reset()                   {}

func TestCaptureRefusesAHookThatItCannotCopyAndAnotherHeapsRoot(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	assert.ErrorContains(t, errorOf(f.Capture(other.newNode(0))), "not an object of this heap")
	check(f.heap.SetHook(plainHook{}))
	assert.ErrorContains(t, errorOf(f.Capture()), "CapturableHook")
}

func TestRestoreDefinesOnlyLayoutsWithNoCallback(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	record := f.define(gccore.LayoutSpec{Name: "record", Slots: 5})
	image := must(f.Capture(must(f.Alloc(record))))

	clone := newFixture(t, gccore.Options{})
	assert.Nil(t, clone.heap.Layout(record.ID()))
	assert.Equal(t, 5, must(clone.Alloc(clone.heap.Layout(must(clone.Restore(image))[0].Layout()))).Len())

	clone = newFixture(t, gccore.Options{})
	clone.define(gccore.LayoutSpec{Name: "record", Slots: 5, Encoding: gccore.Encoding{Mask: 1}})
	assert.ErrorContains(t, errorOf(clone.Restore(image)), "layout 2 is")

	must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Name: "file", Shared: true}))
	image, clone = must(f.Capture()), newFixture(t, gccore.Options{})
	assert.ErrorContains(t, errorOf(clone.Restore(image)), `define "file"`)
	must(gccore.DefineHost(clone.heap, gccore.HostSpec[string]{Name: "file", Shared: true}))
	assert.ErrorContains(t, errorOf(clone.Restore(image)), "another type")
}

func TestAFailedRestoreLeavesTheHeapEmptyAndUsable(t *testing.T) {
	var alive, budget int
	spec := gccore.HostSpec[int]{Name: "file", OnDeath: func(int) { alive-- }, Clone: func(n int, _ func(gccore.Ref) gccore.Ref) (int, error) {
		if budget--; budget < 0 {
			return 0, errors.New("too many open files")
		}
		alive++
		return n, nil
	}}
	source := newFixture(t, gccore.Options{})
	host := must(gccore.DefineHost(source.heap, spec))
	for i := range 10 {
		source.Root(must(host.Wrap(source.Mutator, i, 200_000)))
	}
	budget = 10
	image := must(source.Capture(source.newList(100_000).Get()))

	for plan := range gccore.NoGC + 1 {
		f := newFixture(t, gccore.Options{Plan: plan})
		must(gccore.DefineHost(f.heap, spec))
		alive, budget = 0, 5
		for _, limit := range []int{1 << 20, 3 << 20, 4 << 20} { // too little for a segment, the next, and the charges
			require.NoError(t, f.SetLimit(limit))
			assert.ErrorIs(t, errorOf(f.Restore(image)), gccore.ErrOutOfMemory)
		}
		require.NoError(t, f.SetLimit(8<<20))
		assert.ErrorContains(t, errorOf(f.Restore(image)), "too many open files")
		assert.Zero(t, alive)

		budget = 10
		list := f.Root(must(f.Restore(image))[0])
		assert.Greater(t, f.heap.Stats().Charged, 2_000_000)
		assert.ErrorContains(t, errorOf(f.Restore(image)), "no objects")
		assert.Equal(t, 100_000, listLength(list.Get()))
		f.Close()
		f.heap.Close()
		assert.Zero(t, alive)
	}
}

func TestACloneHoldsItsLimitAndFreesWhatCameFromTheImage(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	image := must(f.Capture(f.newList(60_000).Get()))
	_, whole := newFixture(t, gccore.Options{Limit: 8 << 20}).fill()

	f = newFixture(t, gccore.Options{Limit: 8 << 20})
	restored := f.Root(must(f.Restore(image))[0])
	list, beside := f.fill()
	assert.InDelta(t, whole-60_000, beside, float64(whole)/20)
	restored.Set(gccore.Nil)
	list.Set(gccore.Nil)
	_, after := f.fill()
	assert.InDelta(t, whole, after, float64(whole)/20)
}

func TestCallbacksMayReadWhatVisitReturnsDuringARestore(t *testing.T) {
	type frame struct {
		code      gccore.Ref // has a slot for each register
		registers [2]gccore.Ref
		hash      uint64
	}
	spec := gccore.HostSpec[*frame]{
		Scan: func(v *frame, visit func(gccore.Ref) gccore.Ref) {
			v.code = visit(v.code)
			for i := range v.code.Len() {
				v.registers[i] = visit(v.registers[i])
			}
		},
		Clone: func(v *frame, visit func(gccore.Ref) gccore.Ref) (*frame, error) {
			return &frame{v.code, v.registers, gccore.Hash(visit(v.code))}, nil
		},
	}
	f, clone := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	o := f.newNode(7)
	hash := gccore.Hash(o)
	image := must(f.Capture(must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, &frame{o, [2]gccore.Ref{o, o}, 0}, 0))))
	v := must(gccore.DefineHost(clone.heap, spec)).Value
	got := v(must(clone.Restore(image))[0])
	assert.True(t, clone.heap.Contains(got.code))
	assert.Equal(t, &frame{got.code, [2]gccore.Ref{got.code, got.code}, hash}, got)
}

func TestRestoreCountsTheListsOfImmortalAndPinningObjects(t *testing.T) {
	for _, spec := range []gccore.LayoutSpec{{Slots: 1}, {Slots: 1, Pinning: true, Scan: scanSlots}} {
		f, clone := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{Limit: 2 << 20})
		l, alloc := f.define(spec), f.AllocImmortal
		if clone.define(spec); spec.Pinning {
			alloc = f.AllocSized
		}
		for range 100_000 {
			f.Root(must(alloc(l, 1, 0)))
		}
		assert.ErrorIs(t, errorOf(clone.Restore(must(f.Capture()))), gccore.ErrOutOfMemory)
	}
}

func TestAFailedRestoreLeavesNothingForAWalkToFind(t *testing.T) {
	fail := false
	spec := gccore.HostSpec[int]{Name: "h", Clone: func(n int, _ func(gccore.Ref) gccore.Ref) (int, error) {
		if fail {
			return 0, errors.ErrUnsupported
		}
		return n, nil
	}}
	f := newFixture(t, gccore.Options{})
	f.Root(must(must(gccore.DefineHost(f.heap, spec)).Wrap(f.Mutator, 1, 0)))
	image := must(f.Capture(f.newList(55_000).Get()))
	g := newFixture(t, gccore.Options{Plan: gccore.NoGC, Debug: gccore.Debug{Poison: true}})
	must(gccore.DefineHost(g.heap, spec))
	fail = true
	require.Error(t, errorOf(g.Restore(image)))
	fail = false
	must(g.Restore(image))
	n := 0
	check(g.Walk(func(gccore.Ref) { n++ }))
	assert.Equal(t, 55_001, n)
}

func TestTheCopiesOfAFailedCaptureDie(t *testing.T) {
	open := 0
	spec := gccore.HostSpec[int]{Name: "h", OnDeath: func(int) { open-- }, Clone: func(n int, _ func(gccore.Ref) gccore.Ref) (int, error) {
		if n == 5 {
			return 0, errors.ErrUnsupported
		}
		open++
		return n, nil
	}}
	f := newFixture(t, gccore.Options{})
	host := must(gccore.DefineHost(f.heap, spec))
	for i := range 6 {
		open++
		f.Root(must(host.Wrap(f.Mutator, i, 0)))
	}
	require.Error(t, errorOf(f.Capture()))
	f.Close()
	f.heap.Close()
	assert.Zero(t, open)
}

func TestTheCopiesOfARestoreThatPanicsDie(t *testing.T) {
	open, restoring := 0, false
	spec := gccore.HostSpec[int]{OnDeath: func(int) { open-- }, Clone: func(n int, _ func(gccore.Ref) gccore.Ref) (int, error) {
		if restoring && n == 2 {
			panic("no clone")
		}
		open++
		return n, nil
	}}
	original, clone := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	host := must(gccore.DefineHost(original.heap, spec))
	must(gccore.DefineHost(clone.heap, spec))
	for i := range 3 {
		original.Root(must(host.Wrap(original.Mutator, i, 0)))
	}
	im := must(original.Capture())
	open, restoring = 0, true
	assert.ErrorContains(t, panicOf(func() { must(clone.Restore(im)) }), "no clone")
	clone.Close()
	clone.heap.Close()
	assert.Zero(t, open)
}
