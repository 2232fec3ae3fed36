package container

import (
	"errors"
	"unsafe"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Tables makes the hash tables of one heap. A table keeps its entries in the order they were
// added. Two keys are the same if their words are, or if they are strings with the same text.
type Tables struct {
	id, stringID object.LayoutID // no object has the ID zero
	encoding     gccore.Encoding
	heap         *gccore.Heap
	strings      *Strings
	custodians   []Custodian

	tables, directories, cells, pages, untracedPages *gccore.Layout
}

// NewTables defines tables of words on a heap. If strings is nil, no key is compared by its
// text. A runtime that uses refproc takes its tables from there.
func NewTables(heap *gccore.Heap, e gccore.Encoding, strings *Strings) (*Tables, error) {
	d := definer{heap: heap}
	ts := &Tables{
		encoding: e, heap: heap, strings: strings,
		tables:        d.define(gccore.LayoutSpec{Name: "table", Slots: tableSlots, Bytes: int(unsafe.Sizeof(table{})) - (1+tableSlots)*raw.WordSize}),
		directories:   d.define(gccore.LayoutSpec{Name: "table directory"}),
		cells:         d.define(gccore.LayoutSpec{Name: "table index"}),
		pages:         d.define(gccore.LayoutSpec{Name: "table entries", Encoding: e}),
		untracedPages: d.define(gccore.LayoutSpec{Name: "untraced table entries"}),
	}
	if d.err != nil {
		return nil, d.err
	}
	if ts.id = ts.tables.ID(); strings != nil {
		ts.stringID = strings.id
	}
	return ts, nil
}

// TableID returns what [object.Ref.Layout] gives for a table.
func (ts *Tables) TableID() object.LayoutID { return ts.id }

// NewTable returns an empty table. It may collect.
func (ts *Tables) NewTable(m *gccore.Mutator) (gccore.Ref, error) { return m.Alloc(ts.tables) }

// open checks the heap too, since a table of another heap may have the same layout ID.
func (ts *Tables) open(o gccore.Ref) *table {
	if o == gccore.Nil || o.Layout() != ts.id || !ts.heap.Owns(o) {
		panic(tableError{o, ts})
	}
	return at(o)
}

type tableError struct {
	object gccore.Ref
	tables *Tables
}

func (e tableError) Error() string {
	if e.object != gccore.Nil && !e.tables.heap.Contains(e.object) {
		return foreignError(e.object).Error()
	}
	return typeError{e.object, "table"}.Error()
}

var errOtherHeap = errors.New("container: the mutator belongs to another heap")

// admit checks the arguments of a call that stores words. The collector itself notices a
// foreign object in a slot, so only the words for a custodian's pages are checked here.
func (ts *Tables) admit(m *gccore.Mutator, o gccore.Ref, key, value gccore.Word) error {
	if m.Heap() != ts.heap {
		return errOtherHeap
	}
	if o != gccore.Nil && !ts.heap.Owns(o) {
		return foreignError(o)
	}
	if ts.open(o).custodian != 0 {
		for _, w := range [...]gccore.Word{key, value} {
			if o := ts.encoding.Unbox(w); o != gccore.Nil && !ts.heap.Contains(o) {
				return foreignError(o)
			}
		}
	}
	return nil
}

func (e *pair) result() (value gccore.Word, ok bool) {
	if e == nil {
		return 0, false
	}
	return e.value, true
}

// Len returns the number of entries. A collection may lower that of a weak table.
func (ts *Tables) Len(table gccore.Ref) int { return int(ts.open(table).live) }

// Lookup returns the value of key.
func (ts *Tables) Lookup(table gccore.Ref, key gccore.Word) (value gccore.Word, ok bool) {
	return lookup(ts, table, key, (*Tables).search)
}

// lookup takes the search as a parameter, which keeps Lookup within the inliner's budget.
func lookup(ts *Tables, table gccore.Ref, key gccore.Word, search func(*Tables, gccore.Ref, gccore.Word) (uint32, *pair)) (gccore.Word, bool) {
	_, e := search(ts, table, key)
	return e.result()
}

// LookupText returns the value of the string with this text, and needs no such string.
func (ts *Tables) LookupText(table gccore.Ref, text string) (value gccore.Word, ok bool) {
	return ts.searchText(ts.open(table), hashText(text), text).result()
}

// Put sets the value of key. A key that the table has already keeps its place in the order, and
// only adding one can fail or collect. It may collect.
func (ts *Tables) Put(m *gccore.Mutator, table gccore.Ref, key, value gccore.Word) error {
	t := at(table)
	if m.Heap() != ts.heap || table == gccore.Nil || table.Layout() != ts.id || !ts.heap.Owns(table) || t.custodian != 0 {
		if err := ts.admit(m, table, key, value); err != nil {
			return err
		}
	}
	hash := ts.hash(key)
	if n, e := ts.find(t, hash, key, nil); e != nil {
		ts.write(m, t, n, e.key, value)
		return nil
	}
	if t.used < t.limit {
		ts.append(m, t, hash, key, value)
		return nil
	}
	_, err := ts.insert(m, table, hash, key, value, true)
	return err
}

// insert adds an entry. If the key has one, it sets the value only if replace is true. It returns
// the key as the table has it. It may collect.
func (ts *Tables) insert(m *gccore.Mutator, o gccore.Ref, hash uint64, key, value gccore.Word, replace bool) (_ gccore.Word, err error) {
	for err == nil {
		t := at(o)
		if n, e := ts.find(t, hash, key, nil); e != nil {
			if replace {
				ts.write(m, t, n, e.key, value)
			}
			return e.key, nil
		}
		if t.used < t.limit {
			ts.append(m, t, hash, key, value)
			return key, nil
		}
		o, key, value, err = ts.makeRoom(m, o, key, value)
	}
	return 0, err
}

// append needs used to be below the limit.
func (ts *Tables) append(m *gccore.Mutator, t *table, hash uint64, key, value gccore.Word) {
	n := t.used
	t.used++
	t.live++
	t.had = t.live
	t.added++
	*t.meta(n) = entryMeta{hash, t.added<<serialShift | isLive}
	if t.mask != 0 {
		index{t.index, t.mask}.link(t, hash, n)
	}
	ts.write(m, t, n, key, value)
}

// write sets the pair of entry n, with the barrier.
func (ts *Tables) write(m *gccore.Mutator, t *table, n uint32, key, value gccore.Word) {
	page, i := t.page(n), n%PageEntries
	*page.pair(i) = pair{key, value}
	switch o := gccore.Ref(page); {
	case t.custodian != 0:
		if meta := t.meta(n); ts.strings != nil && ts.stringIn(value) != gccore.Nil {
			meta.state |= stringValue
		} else {
			meta.state &^= stringValue
		}
		if !o.Young() {
			ts.custodians[t.custodian-1].Touch(m.Index(), page, int(i))
		}
	case raw.Addr(o).Header()&raw.Watched != 0:
		if ts.encoding.Unbox(key) != gccore.Nil {
			m.StoreWord(o, 1+2*int(i), key)
		}
		if ts.encoding.Unbox(value) != gccore.Nil {
			m.StoreWord(o, 2+2*int(i), value)
		}
	}
}

// Delete removes key's entry, and reports whether it had one.
func (ts *Tables) Delete(table gccore.Ref, key gccore.Word) bool {
	n, e := ts.search(table, key)
	if e == nil {
		return false
	}
	t := at(table)
	makeTombstone(e, t.meta(n))
	t.live--
	t.had = t.live
	switch {
	case t.live == 0 && t.capacity > PageEntries:
		t.empty()
	case t.sparse():
		t.limit = 0 // moving entries needs a mutator, so the next key that is added shrinks the table
	}
	return true
}

// DeleteAll removes every entry, and lets go of their room.
func (ts *Tables) DeleteAll(table gccore.Ref) { ts.open(table).empty() }

// Intern returns the string with this text that is a key of the table. If there is none, it makes
// one, and adds it as its own value. The text must not lie in the heap. It may collect.
func (ts *Tables) Intern(m *gccore.Mutator, table gccore.Ref, text string) (gccore.Ref, error) {
	hash := hashText(text)
	if e := ts.searchText(ts.open(table), hash, text); e != nil {
		return e.key.Ref(), nil
	}
	if ts.strings == nil {
		return gccore.Nil, errors.New("container: Intern needs tables that were given a Strings")
	}
	if m.Heap() != ts.heap {
		return gccore.Nil, errOtherHeap
	}
	defer m.Scope().Close()
	root := m.Root(table)
	s, err := ts.strings.New(m, text)
	if err != nil {
		return gccore.Nil, err
	}
	cacheHash(s, hash)
	key, err := ts.insert(m, root.Get(), hash, ts.encoding.Box(s), ts.encoding.Box(s), false)
	return key.Ref(), err
}

// Find looks a value up by its content, for interning objects of the runtime's own: among those that
// [Tables.Add] added with this hash, it returns one that match accepts. Match may be shown others
// too, and must not collect or change the table.
func (ts *Tables) Find(table gccore.Ref, hash uint64, match func(value gccore.Word) bool) (value gccore.Word, ok bool) {
	t := ts.open(table)
	_, e := ts.find(t, hashWord(hash)|byContent, 0, func(n uint32, e *pair) bool { return t.holds(n, e) && match(e.value) })
	return e.result()
}

// Add adds a value for [Tables.Find], with a hash of its content. A walk yields the value as its own
// key, but [Tables.Lookup] and [Tables.Delete] do not find it. It may collect.
func (ts *Tables) Add(m *gccore.Mutator, table gccore.Ref, hash uint64, value gccore.Word) error {
	if err := ts.admit(m, table, value, 0); err != nil {
		return err
	}
	_, err := ts.insert(m, table, hashWord(hash)|byContent, value, value, false)
	return err
}
