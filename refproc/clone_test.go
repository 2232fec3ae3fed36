package refproc_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc"
)

// A guest keeps all that it has in one object, which is the root of its image.
type guest struct {
	*refproc.Processor
	m       *gccore.Mutator
	strings *container.Strings
	cell    *gccore.Layout
	all     gccore.Local
}

// The slots of that object. The tables come last, one for each weakness.
const (
	guestObjects = iota
	guestHolders
	guestQueue
	guestTables
	guestSlots = guestTables + int(refproc.LongWeakValues) + 1
)

func newGuest(t testing.TB, o gccore.Options) *guest {
	heap := must(gccore.New(o))
	g := &guest{m: must(heap.NewMutator("guest")), strings: must(container.NewStrings(heap))}
	t.Cleanup(func() { g.m.Close(); heap.Close() })
	g.cell = must(heap.Define(gccore.LayoutSpec{Name: "cell", Bytes: 8}))
	g.Processor = must(refproc.New(heap, refproc.Options{Encoding: gccore.Encoding{Mask: 1}, Strings: g.strings}))
	g.all = g.m.Root(gccore.Nil)
	return g
}

func (g *guest) part(slot int) gccore.Ref { return g.all.Get().Get(slot) }

func (g *guest) object(i int) gccore.Word { return g.part(guestObjects).Word(i) }

func (g *guest) setPart(slot int, o gccore.Ref) { g.m.Store(g.all.Get(), slot, o) }

func (g *guest) newCell(n int) gccore.Word {
	o := must(g.m.Alloc(g.cell))
	*o.PayloadWord(0) = gccore.Word(n)
	return gccore.Word(o)
}

func cellNumber(w gccore.Word) int { return int(*w.Ref().PayloadWord(0)) }

// populate gives each of n objects a weak reference or an ephemeron, a finalizer, and an entry in each table.
func (g *guest) populate(n int) (finalizers []refproc.Finalizer) {
	g.all.Set(must(g.m.AllocSized(g.cell, guestSlots, 0)))
	g.setPart(guestObjects, must(g.m.AllocSized(g.cell, n, 0)))
	g.setPart(guestHolders, must(g.m.AllocSized(g.cell, n, 0)))
	g.setPart(guestQueue, must(g.NewQueue(g.m, refproc.InOrder)))
	for w := range refproc.LongWeakValues + 1 {
		g.setPart(guestTables+int(w), must(g.NewTable(g.m)))
		check(g.SetWeakness(g.m, g.part(guestTables+int(w)), w))
	}
	for i := range n {
		o := g.newCell(i)
		g.m.StoreWord(g.part(guestObjects), i, o)
		var holder gccore.Ref
		if i%4 < 2 {
			holder = must(g.NewReference(g.m, refproc.Weak, g.object(i)))
		} else {
			value := g.newCell(i)
			holder = must(g.NewEphemeron(g.m, g.object(i), value))
		}
		g.m.Store(g.part(guestHolders), i, holder)
		value := g.newCell(i)
		finalizers = append(finalizers, must(g.AddFinalizer(g.m, g.object(i), g.part(guestQueue), value)))
		for w := range refproc.LongWeakValues + 1 {
			value := g.object(i)
			if w == refproc.NotWeak {
				value = gccore.Word(2*i + 1)
			}
			if w == refproc.WeakKeys || w == refproc.WeakKeysAndValues {
				check(g.Put(g.m, g.part(guestTables+int(w)), g.object(i), value))
				continue
			}
			root := g.m.RootWord(gccore.Encoding{Mask: 1}, value)
			key := gccore.Word(must(g.strings.New(g.m, fmt.Sprint(i))))
			check(g.Put(g.m, g.part(guestTables+int(w)), key, root.Get()))
			root.Set(0)
		}
	}
	return finalizers
}

// expectAlive checks all that populate made, for objects that have not been dropped.
func (g *guest) expectAlive(t testing.TB, n int) {
	alive := 0
	for i := range n {
		holder := g.part(guestHolders).Get(i)
		referent, ok := g.Get(holder)
		if !assert.Equal(t, g.object(i), referent, i) || !ok {
			continue
		}
		if alive++; i%4 >= 2 {
			assert.Equal(t, i, cellNumber(g.Value(holder)))
		}
		for w := refproc.WeakKeys; w <= refproc.LongWeakValues; w++ {
			value, ok := g.Lookup(g.part(guestTables+int(w)), referent)
			if !ok {
				value, _ = g.LookupText(g.part(guestTables+int(w)), fmt.Sprint(i))
			}
			assert.Equal(t, referent, value, "weakness %d, entry %d", w, i)
		}
	}
	for w := refproc.WeakKeys; w <= refproc.LongWeakValues; w++ {
		assert.Equal(t, alive, g.Len(g.part(guestTables+int(w))), "weakness %d", w)
	}
	assert.Equal(t, n, g.Len(g.part(guestTables)))
}

// finalized collects, and returns the numbers of the objects whose notices come.
func (g *guest) finalized(t testing.TB) (numbers []int) {
	check(g.m.Collect())
	for n, ok := g.Poll(g.part(guestQueue)); ok; n, ok = g.Poll(g.part(guestQueue)) {
		assert.Equal(t, cellNumber(n.Object), cellNumber(n.Value))
		numbers = append(numbers, cellNumber(n.Value))
	}
	check(g.m.Collect())
	return numbers
}

func TestWeaknessOfEveryKindWorksInEachCloneApart(t *testing.T) {
	const n = 1500 // more than a page of entries
	for from := range gccore.NoGC + 1 {
		source := newGuest(t, gccore.Options{Plan: from})
		finalizers := source.populate(n)
		source.m.Store(source.part(guestObjects), 0, gccore.Nil) // its notice is waiting in the image
		image := must(source.m.Capture(source.all.Get()))

		var clones sync.WaitGroup
		for to := range gccore.NoGC {
			g := newGuest(t, gccore.Options{Plan: to, Limit: 8 << 20, Debug: gccore.Debug{Move: true, Poison: true, Verify: true}})
			clones.Go(func() {
				g.all.Set(must(g.m.Restore(image))[0])
				dropped, cancelled := 4+int(to), 8+int(to)
				assert.True(t, finalizers[cancelled].In(g.Processor).Cancel())
				g.m.Store(g.part(guestObjects), dropped, gccore.Nil)
				g.m.Store(g.part(guestObjects), cancelled, gccore.Nil)
				assert.Equal(t, []int{0, dropped}, g.finalized(t))
				g.expectAlive(t, n)

				// A young object in an old holder needs the barrier.
				young := g.newCell(n + 1)
				g.m.StoreWord(g.part(guestObjects), 0, young)
				check(g.Set(g.m, g.part(guestHolders).Get(0), young))
				check(g.m.CollectNursery())
				referent, _ := g.Get(g.part(guestHolders).Get(0))
				assert.Equal(t, g.object(0), referent)
			})
		}
		clones.Wait()
		if from != gccore.NoGC {
			assert.Equal(t, []int{0}, source.finalized(t))
			source.expectAlive(t, n)
		}
		assert.True(t, finalizers[8].Cancel())
	}
}

func TestACloneIsChargedAsItsOriginalIs(t *testing.T) {
	source := newGuest(t, gccore.Options{})
	source.populate(20_000)
	image := must(source.m.Capture(source.all.Get()))
	g := newGuest(t, gccore.Options{Limit: image.Size() + 1<<20})
	assert.ErrorIs(t, errorOfRestore(g, image), gccore.ErrOutOfMemory)
	require.NoError(t, g.m.SetLimit(0))
	g.all.Set(must(g.m.Restore(image))[0])
	assert.InEpsilon(t, source.m.Heap().Stats().Charged, g.m.Heap().Stats().Charged, 0.25)
	g.all.Set(gccore.Nil)
	require.NoError(t, g.m.Collect())
	assert.Less(t, g.m.Heap().Stats().Charged, 256<<10)
}

func errorOfRestore(g *guest, image *gccore.Image) error {
	_, err := g.m.Restore(image)
	return err
}

type payloadField struct{}

func (payloadField) Get(o gccore.Ref, _ int) gccore.Ref      { return o.PayloadWord(0).Ref() }
func (payloadField) Set(o gccore.Ref, _ int, now gccore.Ref) { *o.PayloadWord(0) = gccore.Word(now) }
func (payloadField) Clear(o gccore.Ref, _ int)               { *o.PayloadWord(0) = 0 }

func TestACloneNeedsTheRuntimesOwnKindsAndCarriesOnTheClock(t *testing.T) {
	spec := refproc.Spec{Strength: refproc.Weak, Referent: payloadField{}}
	source := newGuest(t, gccore.Options{})
	source.all.Set(source.newCell(7).Ref())
	holder := source.newCell(0).Ref()
	payloadField{}.Set(holder, 0, source.all.Get())
	check(must(source.Define(spec)).Register(source.m, holder))
	stamp := source.Now()
	image := must(source.m.Capture(holder, source.all.Get()))

	g := newGuest(t, gccore.Options{})
	assert.ErrorContains(t, errorOfRestore(g, image), "Define the same kinds")
	must(g.Define(spec))
	roots := must(g.m.Restore(image))
	assert.Equal(t, roots[1], payloadField{}.Get(roots[0], 0))
	assert.Greater(t, g.Now(), stamp)
	g.all.Set(roots[0])
	check(g.m.Collect())
	assert.Equal(t, gccore.Nil, payloadField{}.Get(g.all.Get(), 0))
}
