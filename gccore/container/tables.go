package container

import (
	"errors"
	"unsafe"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/probe"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Tables makes the hash tables of one heap. A table keeps its entries in the order they were
// added. Two keys are the same if their words are, or if they are strings with the same text.
type Tables struct {
	id, stringID object.LayoutID // no object has the ID zero
	encoding     gccore.Encoding
	owner        block.Owner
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
		encoding: e, owner: block.Owner(probe.Owner(heap)), heap: heap, strings: strings,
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

// open checks the heap too, since another's tables may well have the same layout.
//
//go:nocheckptr
func (ts *Tables) open(o gccore.Ref) *table {
	if o.Layout() != ts.id || block.OwnerOf(raw.Addr(o)) != ts.owner {
		panic(tableError{o, ts})
	}
	return (*table)(unsafe.Add(nil, o))
}

type tableError struct {
	object gccore.Ref
	tables *Tables
}

func (e tableError) Error() string {
	if !e.tables.heap.Contains(e.object) {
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
	if block.OwnerOf(raw.Addr(o)) != ts.owner {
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

// stringIn returns the string that w holds, or Nil.
func (ts *Tables) stringIn(w gccore.Word) gccore.Ref {
	if o := ts.encoding.Unbox(w); o != gccore.Nil && o.Layout() == ts.stringID {
		return o
	}
	return gccore.Nil
}

// hash also returns the flags that an entry gets for this key.
func (ts *Tables) hash(key gccore.Word) (hash, flags uint64) {
	switch o := ts.encoding.Unbox(key); {
	case o == gccore.Nil:
		return hashWord(uint64(key)), isLive
	case o.Layout() == ts.stringID && ts.strings != nil:
		return ts.strings.Hash(o), isLive | stringKey
	default:
		return hashWord(gccore.Hash(o) + uint64(key.WithRef(gccore.Nil))), isLive
	}
}

// search is table.find for a key with the hash and flags given.
func (ts *Tables) search(t *table, key gccore.Word, hash, flags uint64) (n uint32, e *pair, cell *uint32) {
	if flags&stringKey == 0 {
		return t.find(&query{hash: hash, key: key})
	}
	return t.find(&query{hash: hash, match: func(_ uint32, e *pair) bool {
		return e.key == key || ts.spells(e.key, view(textOf(key.Ref())))
	}})
}

func (ts *Tables) spells(w gccore.Word, text string) bool {
	s := ts.stringIn(w)
	return s != gccore.Nil && string(textOf(s)) == text
}

func (ts *Tables) searchText(t *table, hash uint64, text string) *pair {
	_, e, _ := t.find(&query{hash: hash, match: func(_ uint32, e *pair) bool { return ts.spells(e.key, text) }})
	return e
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
	hash, flags := ts.hash(key)
	_, e, _ := ts.search(ts.open(table), key, hash, flags)
	return e.result()
}

// LookupText returns the value of the string with this text, and needs no such string.
func (ts *Tables) LookupText(table gccore.Ref, text string) (value gccore.Word, ok bool) {
	return ts.searchText(ts.open(table), hashText(text), text).result()
}

// Put sets the value of key. A key that the table has already keeps its place in the order, and
// only adding one can fail or collect. It may collect.
func (ts *Tables) Put(m *gccore.Mutator, table gccore.Ref, key, value gccore.Word) error {
	if err := ts.admit(m, table, key, value); err != nil {
		return err
	}
	hash, flags := ts.hash(key)
	_, err := ts.put(m, table, key, value, hash, flags, true)
	return err
}

// put returns the key as the table has it. It may collect.
func (ts *Tables) put(m *gccore.Mutator, o gccore.Ref, key, value gccore.Word, hash, flags uint64, replace bool) (_ gccore.Word, err error) {
	for err == nil {
		t := raw.At[table](raw.Addr(o))
		n, e, cell := ts.search(t, key, hash, flags)
		switch {
		case e != nil:
			if replace {
				ts.write(m, t, n, pair{e.key, value})
			}
			return e.key, nil
		case t.used < t.limit:
			n = t.used
			t.used++
			t.live++
			t.added++
			*t.note(n) = note{hash, t.added<<serialShift | flags}
			if cell != nil {
				index{t.index, t.mask}.link(cell, hash, n)
			}
			ts.write(m, t, n, pair{key, value})
			return key, nil
		}
		o, key, value, err = ts.makeRoom(m, o, key, value)
	}
	return 0, err
}

// write sets the pair of entry n, with the barrier.
func (ts *Tables) write(m *gccore.Mutator, t *table, n uint32, e pair) {
	page, i := t.page(n), n%PageEntries
	if *page.pair(i) = e; t.custodian != 0 && ts.strings != nil {
		ts.noteValue(t.entry(n))
	}
	if !gccore.Ref(page).Young() {
		ts.wrote(m, t, page, i)
	}
}

// wrote is the barrier for an entry of an old page.
func (ts *Tables) wrote(m *gccore.Mutator, t *table, page Page, i uint32) {
	if e := page.pair(i); t.custodian != 0 {
		ts.custodians[t.custodian-1].Touch(m.Index(), page, int(i))
	} else {
		store(m, ts.encoding, gccore.Ref(page), 1+2*int(i), e.key)
		store(m, ts.encoding, gccore.Ref(page), 2+2*int(i), e.value)
	}
}

// Delete removes key's entry, and reports whether it had one.
func (ts *Tables) Delete(table gccore.Ref, key gccore.Word) bool {
	t := ts.open(table)
	hash, flags := ts.hash(key)
	n, e, _ := ts.search(t, key, hash, flags)
	if e == nil {
		return false
	}
	bury(e, t.note(n))
	if t.live--; t.sparse() {
		t.limit = 0 // the next key that is added shrinks the table
	}
	// Or else taking the oldest entry, again and again, would be quadratic.
	t.first = t.seek(t.first)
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
	*cachedHash(s) = hash
	key, err := ts.put(m, root.Get(), ts.encoding.Box(s), ts.encoding.Box(s), hash, isLive|stringKey, false)
	return key.Ref(), err
}

// Find looks a value up by its content, for interning objects of the runtime's own: among those that
// [Tables.Add] added with this hash, it returns one that match accepts. Match may be shown others
// too, and must not collect or change the table.
func (ts *Tables) Find(table gccore.Ref, hash uint64, match func(value gccore.Word) bool) (value gccore.Word, ok bool) {
	t := ts.open(table)
	_, e, _ := t.find(&query{hash: hashWord(hash) | byContent, match: func(n uint32, e *pair) bool {
		return t.holds(n, e) && match(e.value)
	}})
	return e.result()
}

// Add adds a value for [Tables.Find], with a hash of its content. A walk yields the value as its own
// key, but [Tables.Lookup] and [Tables.Delete] do not find it. It may collect.
func (ts *Tables) Add(m *gccore.Mutator, table gccore.Ref, hash uint64, value gccore.Word) error {
	if err := ts.admit(m, table, value, 0); err != nil {
		return err
	}
	_, err := ts.put(m, table, value, value, hashWord(hash)|byContent, isLive, false)
	return err
}
