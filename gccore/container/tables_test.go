package container_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
)

// A twinTable is the obvious table: a log of all that was ever added. A cursor is an index in it.
type twinTable struct {
	log    []twinEntry
	places map[int]int
}

type twinEntry struct {
	key, value int
	deleted    bool
}

func (t *twinTable) put(key, value int) {
	if _, ok := t.places[key]; !ok {
		t.places[key], t.log = len(t.log), append(t.log, twinEntry{key: key})
	}
	t.log[t.places[key]].value = value
}

func (t *twinTable) delete(key int) {
	if at, ok := t.places[key]; ok {
		t.log[at].deleted = true
		delete(t.places, key)
	}
}

func (t *twinTable) lookup(key int) int {
	if at, ok := t.places[key]; ok {
		return t.log[at].value
	}
	return -1
}

func (t *twinTable) next(cursor *int) (key, value int) {
	for at := *cursor; at < len(t.log); at++ {
		if e := t.log[at]; !e.deleted {
			*cursor = at + 1
			return e.key, e.value
		}
	}
	return -1, -1
}

func (f *fixture) numberIf(w gccore.Word, ok bool) int {
	if !ok {
		return -1
	}
	return f.number(w)
}

// The table swells and drains by turns, so cursors and searches meet rebuilds of every size.
func TestTablesMatchASlice(t *testing.T) {
	inEverySetting(t, func(f *fixture) {
		table, twin := f.keep(f.tables.NewTable(f.m)), twinTable{places: map[int]int{}}
		population := max(f.steps/8, 40)
		objects, value := f.keep(f.m.AllocSized(f.cells, population, 0)), f.m.RootWord(boxes, 0)
		// A string is made anew for each use, and a cell only once.
		key := func(k int) gccore.Word {
			if k%3 != 1 || objects.Get().Word(k) == 0 {
				w := f.newValue(k)
				f.m.StoreWord(objects.Get(), k, w)
			}
			return objects.Get().Word(k)
		}
		var cursors [4]container.Cursor
		var twinCursors [len(cursors)]int
		advance := func(i int) (key int) {
			k, v, ok := f.tables.Next(table.Get(), &cursors[i])
			key, value := twin.next(&twinCursors[i])
			f.expect(f.numberIf(k, ok), key, "the next key")
			f.expect(f.numberIf(v, ok), value, "the next value")
			return key
		}
		remove := func(k int) {
			w := key(k)
			if f.tables.Delete(table.Get(), w) != (twin.lookup(k) >= 0) {
				f.t.Fatalf("Delete is wrong about %d", k)
			}
			twin.delete(k)
		}
		for step := range f.steps {
			f.churn()
			phase := 10 * step / f.steps
			k := f.random.IntN([]int{6, 20, population, population, population, population, 40, population, population, 9}[phase])
			switch action := f.random.IntN(100); {
			case action < []int{40, 40, 75, 70, 40, 5, 40, 60, 30, 40}[phase]:
				value.Set(f.newValue(step))
				w := key(k)
				check(f.tables.Put(f.m, table.Get(), w, value.Get()))
				twin.put(k, step)
			case action < 80 && phase == 5:
				cursors[0], twinCursors[0] = container.Cursor{}, 0
				for range 3 {
					if oldest := advance(0); oldest >= 0 {
						remove(oldest)
					}
				}
			case action < 80:
				remove(k)
			case action < 90:
				w := key(k)
				f.expect(f.numberIf(f.tables.Lookup(table.Get(), w)), twin.lookup(k), "a value")
				if k%3 == 2 {
					f.expect(f.numberIf(f.tables.LookupText(table.Get(), fmt.Sprint(k))), twin.lookup(k), "a text's value")
				}
			case action < 99:
				advance(k % len(cursors))
			case step%50 == 0:
				for key := 0; key >= 0; {
					key = advance(1)
				}
				cursors[1], twinCursors[1] = container.Cursor{}, 0
			case phase == 9 && step%5 == 0:
				f.tables.DeleteAll(table.Get())
				for k := range twin.places {
					twin.delete(k)
				}
			}
			f.expect(f.tables.Len(table.Get()), len(twin.places), "the length")
		}
	})
}

// fill adds the keys from first up to end, each as its own value.
func (f *fixture) fill(table gccore.Local, first, end int) {
	for i := first; i < end; i++ {
		w := f.newValue(i)
		check(f.tables.Put(f.m, table.Get(), w, w))
	}
}

// Sizes around those at which a rebuild starts leave the table in the middle of one.
func TestAWalkByKeysSurvivesDeletionAndCollection(t *testing.T) {
	for _, n := range []int{0, 1, 8, 9, 1000, 4096 + 200, 8192 + 700} {
		f := newFixture(t, gccore.Options{Debug: gccore.Debug{Move: true, Poison: true}})
		table, last := f.keep(f.tables.NewTable(f.m)), f.m.RootWord(boxes, 0)
		f.fill(table, 0, n)
		if n > 0 { // the key's earlier tombstone must not count
			f.tables.Delete(table.Get(), 0)
			f.fill(table, 0, 1)
		}
		var got []int
		key, _, ok := f.tables.First(table.Get())
		for err := error(nil); ok; {
			last.Set(key)
			if got = append(got, f.number(key)); len(got)%4 != 2 {
				require.True(t, f.tables.Delete(table.Get(), key))
			}
			if len(got)%500 == 1 {
				check(f.m.Collect())
			}
			key, _, ok, err = f.tables.After(table.Get(), last.Get())
			require.NoError(t, err)
		}
		require.Len(t, got, n)
		for i, k := range got {
			f.expect(k, (i+1)%n, "a key")
		}
		check(f.tables.Put(f.m, table.Get(), 1, 1))
		_, _, _, err := f.tables.After(table.Get(), 1<<40)
		assert.ErrorIs(t, err, container.ErrNoSuchKey)
	}
}

func TestInterningGivesOneStringForEachText(t *testing.T) {
	inEverySetting(t, func(f *fixture) {
		table, seen := f.keep(f.tables.NewTable(f.m)), map[int]uint64{}
		for range f.steps {
			f.churn()
			k := f.random.IntN(f.steps / 8)
			s := must(f.tables.Intern(f.m, table.Get(), fmt.Sprint(k)))
			f.expect(f.number(box(s)), k, "the text")
			if identity, ok := seen[k]; ok && identity != gccore.Hash(s) {
				f.t.Fatalf("%d was interned twice", k)
			}
			seen[k] = gccore.Hash(s)
		}
		f.expect(f.tables.Len(table.Get()), len(seen), "the length")
	})
}

func TestFindSeesOnlyWhatAddAddedEvenIfAllHashesCollide(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	table := f.keep(f.tables.NewTable(f.m))
	for i := range gccore.Word(2000) {
		require.NoError(t, f.tables.Add(f.m, table.Get(), 0, i))
		require.NoError(t, f.tables.Put(f.m, table.Get(), i+5000, i+5000))
	}
	for i := range gccore.Word(7000) {
		_, found := f.tables.Find(table.Get(), 0, func(w gccore.Word) bool { return w == i })
		require.Equal(t, i < 2000, found)
		_, found = f.tables.Lookup(table.Get(), i)
		require.Equal(t, i >= 5000, found)
	}
}

func (f *fixture) survived() int {
	check(f.m.Collect())
	return f.heap.Stats().Last.Survived
}

func TestATableFillsItsHeapAndThenStillWorks(t *testing.T) {
	const limit = 8 << 20
	f := newFixture(t, gccore.Options{Limit: limit})
	table, n := f.keep(f.tables.NewTable(f.m)), gccore.Word(0)
	put := func(key gccore.Word) error { return f.tables.Put(f.m, table.Get(), key, key+1) }
	for put(n) == nil {
		n++
	}
	require.ErrorIs(t, put(n), gccore.ErrOutOfMemory)
	assert.Greater(t, f.survived(), limit*6/10)
	require.NoError(t, put(0), "a key that it has needs no room")
	require.True(t, f.tables.Delete(table.Get(), 0))
	require.NoError(t, put(n), "a tombstone's room will do")
	for key := n; key > 10; key-- {
		f.expect(f.numberIf(f.tables.Lookup(table.Get(), key)), int(key+1), "a value")
		f.tables.Delete(table.Get(), key)
	}
	require.NoError(t, put(0))
	assert.Equal(t, 11, f.tables.Len(table.Get()))
	assert.Less(t, f.survived(), 80<<10, "a page of entries and one of cells")
}

// Copying a whole table is what would stall a program.
func TestAGrowingTableTakesItsRoomInSmallPieces(t *testing.T) {
	f := newFixture(t, gccore.Options{Plan: gccore.NoGC})
	table, most := f.keep(f.tables.NewTable(f.m)), 0
	for key := range gccore.Word(300_000) {
		before := f.heap.Stats().Allocated
		check(f.tables.Put(f.m, table.Get(), key, key))
		most = max(most, f.heap.Stats().Allocated-before)
	}
	assert.Positive(t, most)
	assert.Less(t, most, 512<<10)
}

func TestATableThatKeysPassThroughStaysSmall(t *testing.T) {
	for _, size := range []gccore.Word{3, 100, 5000} {
		f := newFixture(t, gccore.Options{})
		table := f.keep(f.tables.NewTable(f.m))
		for key := range 100 * size {
			check(f.tables.Put(f.m, table.Get(), key+size, 0))
			f.tables.Delete(table.Get(), key)
		}
		assert.Less(t, f.survived(), 200*int(size))
	}
}

func TestReadersShareATable(t *testing.T) {
	const n = 3000
	f := newFixture(t, gccore.Options{})
	table := f.keep(f.tables.NewTable(f.m))
	f.fill(table, 0, n)
	unhashed := f.m.Root(f.newString("2").Ref())
	shared := []*gccore.Global{must(f.m.NewGlobal(table.Get())), must(f.m.NewGlobal(unhashed.Get()))}
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			m := must(f.heap.NewMutator("reader"))
			defer m.Close()
			_, found := f.tables.Lookup(shared[0].Get(), box(shared[1].Get()))
			_, _, ok := f.tables.First(shared[0].Get())
			count := 0
			for range f.tables.Entries(shared[0]) {
				if count++; count%1000 == 0 {
					check(m.Collect())
				}
				runtime.Gosched()
			}
			assert.True(t, found && ok && count == n)
		})
	}
	f.m.Blocking(readers.Wait)
}

func TestContainersWorkInAClone(t *testing.T) {
	const n = 4096 + 200
	original, f := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	table := original.keep(original.tables.NewTable(original.m))
	original.fill(table, 0, n)
	var cursor container.Cursor
	original.tables.Next(table.Get(), &cursor)
	table = f.m.Root(must(f.m.Restore(must(original.m.Capture(table.Get()))))[0])
	f.fill(table, n, 2*n)
	for i := 1; i < 2*n; i++ {
		key, _, _ := f.tables.Next(table.Get(), &cursor)
		f.expect(f.numberIf(f.tables.Lookup(table.Get(), key)), i, "a value")
	}
	assert.Equal(t, 5, f.numberIf(f.tables.LookupText(table.Get(), "5")))
}

func TestContainersTakeNothingFromGosHeap(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	table, vector, builder := f.keep(f.tables.NewTable(f.m)), f.keep(f.vectors.New(f.m)), f.keep(f.strings.NewBuilder(f.m))
	names := make([]string, 3000)
	for i := range names {
		names[i] = fmt.Sprint("a name that is too long for Go's stack, ", i)
	}
	allocations := testing.AllocsPerRun(3, func() {
		for _, name := range names {
			s := must(f.tables.Intern(f.m, table.Get(), name))
			check(f.vectors.Push(f.m, vector.Get(), box(s)))
			check(f.strings.Append(f.m, builder.Get(), f.vectors.At(vector.Get(), 0).Ref()))
			key := box(must(f.strings.Build(f.m, builder.Get())))
			check(f.tables.Put(f.m, table.Get(), key, 0))
			key = f.newCell(0)
			check(f.tables.Put(f.m, table.Get(), key, 0))
			f.tables.LookupText(table.Get(), name)
		}
		var cursor container.Cursor
		for key, _, ok := f.tables.First(table.Get()); ok; key, _, ok, _ = f.tables.After(table.Get(), key) {
			f.tables.Next(table.Get(), &cursor)
			f.tables.Lookup(table.Get(), key)
			f.tables.Delete(table.Get(), key)
		}
		check(f.vectors.Resize(f.m, vector.Get(), 0, 0))
	})
	assert.Less(t, int(allocations), len(names)/100, "only the heap's own growth and collections may take a few")
}

func TestMistakesAreNamed(t *testing.T) {
	f, other := newFixture(t, gccore.Options{}), newFixture(t, gccore.Options{})
	table, vector := f.keep(f.tables.NewTable(f.m)), f.keep(f.vectors.New(f.m))
	foreign, text := other.keep(other.tables.NewTable(other.m)), f.m.Root(f.newString("abc").Ref())
	for _, c := range []struct {
		want    string
		mistake func()
	}{
		{"is no table", func() { f.tables.Len(vector.Get()) }},
		{"0x0 is no table", func() { f.tables.Lookup(gccore.Nil, 0) }},
		{"0x0 is no table", func() { check(f.tables.Put(f.m, gccore.Nil, 0, 0)) }},
		{"is no vector", func() { f.vectors.Len(table.Get()) }},
		{"is no string", func() { f.strings.Bytes(table.Get()) }},
		{"is no string builder", func() { must(f.strings.Build(f.m, text.Get())) }},
		{"index 0 is out of range for a length of 0", func() { f.vectors.At(vector.Get(), 0) }},
		{"index -1 is out of range", func() { f.vectors.Pop(vector.Get()) }},
		{"index 0 is out of range", func() { f.vectors.Set(f.m, vector.Get(), 0, 0) }},
		{"index 1 is out of range", func() { check(f.vectors.Insert(f.m, vector.Get(), 1, 0)) }},
		{"index -1 is out of range", func() { check(f.vectors.Resize(f.m, vector.Get(), -1, 0)) }},
		{"slice bounds out of range", func() { must(f.strings.Slice(f.m, text.Get(), 1, 4)) }},
		{"not an object of this heap", func() { f.tables.Lookup(foreign.Get(), 0) }},
		{"not an object of this heap", func() { check(f.tables.Put(f.m, foreign.Get(), 0, 0)) }},
		{"another heap", func() { check(f.tables.Put(other.m, table.Get(), 0, 0)) }},
		{"another heap", func() { must(f.tables.Intern(other.m, table.Get(), "")) }},
		{"another heap", func() { check(f.vectors.Push(other.m, vector.Get(), 0)) }},
		{"another heap", func() { check(other.vectors.Push(other.m, vector.Get(), 0)) }},
		{"another heap", func() { check(other.strings.Write(other.m, must(f.strings.NewBuilder(f.m)), "abc")) }},
	} {
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), c.want) }()
			c.mistake()
		}()
	}
	assert.Zero(t, f.tables.Len(table.Get()))
}

func TestALargeTableReusesItsTombstonesBeforeItDoubles(t *testing.T) {
	for _, size := range []gccore.Word{11_000, 19_000} {
		f := newFixture(t, gccore.Options{})
		table, most := f.keep(f.tables.NewTable(f.m)), 0
		for key := range 10 * size {
			check(f.tables.Put(f.m, table.Get(), (key+size)<<1|1, 0))
			if f.tables.Delete(table.Get(), key<<1|1); key%1000 == 0 {
				most = max(most, f.survived())
			}
		}
		const entry, indexes = 32, 2 * 32
		assert.Less(t, most, (2*entry+indexes)*int(size))
	}
}
