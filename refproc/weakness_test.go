package refproc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc"
	"example.com/weft.git/taskapi"
)

// text returns a new string that spells a number.
func (v *vm) text(number int) gccore.Word { return box(must(v.strings.New(v.m, strconv.Itoa(number)))) }

// A name stands for a word in the twin of a table. Its remainder says what kind of word.
type name int

const (
	anImmediate = iota
	aString
	aCell
)

func (n name) kind() int { return int(n % 3) }

func (v *vm) nameOf(w gccore.Word) name {
	switch o := boxes.Unbox(w); {
	case o == gccore.Nil:
		return name(w)
	case o.Layout() == v.strings.ID():
		return name(must(strconv.Atoi(string(v.strings.Bytes(o)))))
	}
	return name(v.number(w))
}

// A weakTwin drives a table beside the obvious one. Strings are made anew for each use, so only the
// table can keep them alive. Cells are rooted until they are dropped, and their names are not used again.
type weakTwin struct {
	*vm
	table, cells handle
	weakness     refproc.Weakness
	order        []name // of the keys, with some that have gone
	entries      map[name]twinEntry
	dropped      map[name]bool
}

type twinEntry struct {
	value name
	place int // in the order
}

func (w *weakTwin) word(n name) gccore.Word {
	switch {
	case n.kind() == anImmediate:
		return gccore.Word(n)
	case n.kind() == aString:
		return w.text(int(n))
	case w.cells.slot(int(n)) == 0:
		w.store(w.cells, int(n), w.newCell(int(n)))
	}
	return w.cells.slot(int(n))
}

func (w *weakTwin) put(key, value name) {
	defer w.m.Scope().Close()
	k := w.m.RootWord(boxes, w.word(key))
	v := w.word(value)
	check(w.Put(w.m, w.table.Get(), k.Get(), v))
	e, ok := w.entries[key]
	if e.value = value; !ok {
		e.place, w.order = len(w.order), append(w.order, key)
	}
	w.entries[key] = e
}

// doomed returns the keys of the entries that a full collection removes.
func (w *weakTwin) doomed() map[name]bool {
	held := map[name]bool{}
	lives := func(n name) bool { return !w.dropped[n] || held[n] }
	for before := -1; before != len(held); {
		before = len(held)
		for key, e := range w.entries {
			if w.weakness&refproc.WeakKeys == 0 {
				held[key] = true
			}
			if w.weakness&refproc.WeakValues == 0 && lives(key) {
				held[e.value] = true
			}
		}
	}
	doomed := map[name]bool{}
	for key, e := range w.entries {
		if !lives(key) || !lives(e.value) {
			doomed[key] = true
		}
	}
	return doomed
}

// compare also has the twin catch up with what collections have removed.
func (w *weakTwin) compare(exact bool) {
	var got, want []name
	for key, value := range w.Entries(w.table) {
		found, _ := w.Lookup(w.table.Get(), key)
		if got = append(got, w.nameOf(key)); found != value || w.nameOf(value) != w.entries[w.nameOf(key)].value {
			w.t.Fatalf("key %d has the wrong value", w.nameOf(key))
		}
	}
	for exact {
		doomed := w.doomed()
		for key := range doomed {
			delete(w.entries, key)
		}
		exact = len(doomed) > 0
	}
	for place, key := range w.order {
		e, ok := w.entries[key]
		switch {
		case !ok || e.place != place:
		case len(want) < len(got) && got[len(want)] == key || !w.dropped[key] && !w.dropped[e.value]:
			want = append(want, key)
		default:
			delete(w.entries, key)
		}
	}
	require.True(w.t, slices.Equal(want, got), "with weakness %d, %d keys are not the %d that they should be", w.weakness, len(got), len(want))
	require.Equal(w.t, len(want), w.Len(w.table.Get()))
}

// A dropped cell is never put anywhere, and a key with a dropped value is left alone, since
// that entry may go at any time.
func (w *weakTwin) usable(n name) bool { return !w.dropped[n] && !w.dropped[w.entries[n].value] }

func TestATableThatChangesItsWeaknessMatchesItsTwin(t *testing.T) {
	run := func(name string, o gccore.Options, steps int) {
		t.Run(name, func(t *testing.T) {
			markings := 0
			o.OnCollect = func(c gccore.CollectionStats) {
				if c.Concurrent {
					markings++
				}
			}
			v := newVMWithStrings(t, o)
			if o.Tasks == nil {
				changeWeakness(v, steps, func() {})
				return
			}
			ballast, at := v.array(8192), 0
			changeWeakness(v, steps, func() {
				for range 240_000 / steps { // three times the ballast between two collections that the test asks for
					at++
					v.store(ballast, at%8192, must(v.m.AllocSized(v.cells, 0, 3000)))
				}
			})
			assert.Positive(t, markings)
		})
	}
	steps := scaled(120_000, 40_000)
	for _, plan := range collectingPlans {
		run(plan.String(), gccore.Options{Plan: plan}, steps/2)
		for _, every := range []int{1, 100} {
			stress := gccore.Debug{Every: every, Move: true, Poison: true, Verify: true}
			run(fmt.Sprint(plan, ",every=", every), gccore.Options{Plan: plan, Debug: stress}, min(steps/100*every, steps/6))
		}
	}
	run("marking in slices", gccore.Options{Tasks: taskapi.Serial{}, Debug: gccore.Debug{Poison: true}}, steps)
	run("marking in a task", gccore.Options{Tasks: fourWorkers(), Debug: gccore.Debug{Poison: true}}, steps)
}

func changeWeakness(v *vm, steps int, churn func()) {
	r := rand.New(rand.NewPCG(*firstSeed, 0))
	w := &weakTwin{vm: v, table: v.keep(v.NewTable(v.m)), cells: v.array(2 * steps), entries: map[name]twinEntry{}, dropped: map[name]bool{}}
	for step := range steps {
		churn()
		pick := func() name { return name(step + r.IntN(steps/8)) }
		switch key, value, action := pick(), pick(), r.IntN(100); {
		case step%(steps/10) == 0:
			// Entries that have gone must not be taken for ones that the new weakness keeps.
			weakness := refproc.Weakness(step / (steps / 10) * 3 % 4)
			check(v.SetWeakness(v.m, w.table.Get(), refproc.NotWeak))
			w.compare(false)
			check(v.SetWeakness(v.m, w.table.Get(), weakness))
			w.weakness = v.WeaknessOf(w.table.Get())
			require.Equal(v.t, weakness, w.weakness)
		case step%(steps/10) == steps/11:
			// What a strong key kept alive can go only after its entry has.
			for before := -1; before != v.Len(w.table.Get()); v.collect() {
				before = v.Len(w.table.Get())
			}
			w.compare(true)
		case !w.usable(key) || !w.usable(value):
		case action < 50:
			w.put(key, value)
		case action < 65:
			k := w.word(key)
			_, had := w.entries[key]
			require.Equal(v.t, had, v.Delete(w.table.Get(), k))
			delete(w.entries, key)
		case key.kind() == aCell:
			v.m.StoreWord(w.cells.Get(), int(key), 0)
			w.dropped[key] = true
		}
	}
	w.compare(false)
}

func TestACursorSurvivesAChangeOfWeaknessAndTheShrinkingThatFollows(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const n, every = 20_000, 100
		table, kept := v.keep(v.NewTable(v.m)), v.array(n/every)
		var cursor container.Cursor
		for i := range n {
			key := v.garbage(i)
			if i%every == 0 {
				v.m.StoreWord(kept.Get(), i/every, key)
			}
			check(v.Put(v.m, table.Get(), key, 0))
			if i < n/2-1 {
				v.Next(table.Get(), &cursor)
			}
		}
		v.collect()
		before := v.heap.Stats()
		require.NoError(t, v.SetWeakness(v.m, table.Get(), refproc.WeakKeys))
		v.collect()
		v.collect()
		after := v.heap.Stats()
		assert.Less(t, after.Last.Survived+after.Charged-before.Charged, before.Last.Survived/8, "no key had to be added")
		for i := n / 2; i < n; i += every {
			key, _, _ := v.Next(table.Get(), &cursor)
			require.Equal(t, i, v.number(key))
			_, found := v.Lookup(table.Get(), key)
			require.True(t, found)
		}
	})
}

func TestAWalkByKeysSurvivesTheDeathOfItsEntry(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		const n = 5000
		table := v.keep(v.NewTable(v.m))
		for i := range n {
			value := v.garbage(i)
			check(v.Put(v.m, table.Get(), gccore.Word(i), value))
		}
		check(v.Put(v.m, table.Get(), n, 1))
		check(v.SetWeakness(v.m, table.Get(), refproc.WeakValues))
		_, _, ok := v.First(table.Get())
		require.True(t, ok)
		v.collect()
		key, _, _, err := v.After(table.Get(), 0)
		require.NoError(t, err)
		assert.True(t, key == n && v.Len(table.Get()) == 1)
	})
}

func TestInternedStringsGoWhenTheyAreDropped(t *testing.T) {
	onEveryPlan(t, func(t *testing.T, v *vm) {
		table := v.keep(v.NewWeakValueTable(v.m))
		kept := v.keep(v.Intern(v.m, table.Get(), "7"))
		for i := range 50_000 {
			must(v.Intern(v.m, table.Get(), strconv.Itoa(i)))
		}
		v.collect()
		v.collect()
		assert.Less(t, v.heap.Stats().Last.Survived, 80<<10)
		again := must(v.Intern(v.m, table.Get(), "7"))
		assert.True(t, again == kept.Get() && v.Len(table.Get()) == 1)
	})
}

func TestATableThatCannotBeMadeWeakStaysAsItWas(t *testing.T) {
	const n = 40_000
	v := newVM(t, gccore.Options{Limit: 3 << 20})
	table := v.keep(v.NewTable(v.m))
	for i := range gccore.Word(n) {
		check(v.Put(v.m, table.Get(), i, i))
	}
	assert.ErrorIs(t, v.SetWeakness(v.m, table.Get(), refproc.WeakKeys), gccore.ErrOutOfMemory)
	assert.ErrorContains(t, v.SetWeakness(v.m, table.Get(), 9), "no weakness 9")
	assert.Equal(t, refproc.NotWeak, v.WeaknessOf(table.Get()))
	for i := range gccore.Word(n) {
		value, _ := v.Lookup(table.Get(), i)
		require.Equal(t, i, value)
	}
}

// Each collection comes from an allocation that a table is growing by, and its callback empties or fills that table.
func TestACollectionsCallbackMayWriteToATableThatIsGrowing(t *testing.T) {
	var meddle func()
	v := newVM(t, gccore.Options{Debug: gccore.Debug{Every: 3, Move: true, Poison: true}, OnCollect: func(gccore.CollectionStats) {
		if f := meddle; f != nil {
			meddle = nil
			f()
		}
	}})
	r, table, twin := rand.New(rand.NewPCG(*firstSeed, 0)), v.keep(v.NewWeakKeyTable(v.m)), map[gccore.Word]bool{}
	put := func() {
		key := gccore.Word(r.Uint32())
		check(v.Put(v.m, table.Get(), key, key))
		twin[key] = true
	}
	for range scaled(100_000, 20_000) {
		meddle = func() {
			switch r.IntN(8) {
			case 0:
				v.DeleteAll(table.Get())
				clear(twin)
			case 1:
				check(v.SetWeakness(v.m, table.Get(), refproc.Weakness(r.IntN(4))))
			default:
				for range r.IntN(3000) {
					put()
				}
			}
		}
		put()
		require.Equal(t, len(twin), v.Len(table.Get()))
	}
	for key := range twin {
		value, _ := v.Lookup(table.Get(), key)
		require.Equal(t, key, value)
	}
}

func TestATableThatBecomesEmptyLetsGoOfItsRoomEvenInAWalk(t *testing.T) {
	const n = 50_000
	for _, weakness := range []refproc.Weakness{refproc.NotWeak, refproc.WeakKeys} {
		v := newVMWithStrings(t, gccore.Options{})
		table, keys := v.keep(v.NewTable(v.m)), v.array(n)
		check(v.SetWeakness(v.m, table.Get(), weakness))
		for i := range n {
			key := v.garbage(i)
			v.m.StoreWord(keys.Get(), i, key)
			check(v.Put(v.m, table.Get(), key, 0))
		}
		key, _, ok := v.First(table.Get())
		for walked := 0; weakness == refproc.NotWeak && ok; walked++ {
			require.Equal(t, keys.Get().Word(walked), key)
			v.Delete(table.Get(), key)
			var err error
			key, _, ok, err = v.After(table.Get(), key)
			require.NoError(t, err)
		}
		keys.Set(gccore.Nil)
		v.collect()
		v.collect()
		assert.Zero(t, v.Len(table.Get()))
		assert.Less(t, v.heap.Stats().Last.Used, 512<<10, "weakness %d", weakness)
	}
}
