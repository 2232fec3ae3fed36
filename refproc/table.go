package refproc

import (
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"math/bits"

	"example.com/weft.git/gccore"
)

// NewWeakKeyTable returns a hash table whose entries last as long as their keys.
// Each is an ephemeron, so a value that refers to its key does not keep it alive.
// Keys are equal if their words are. It may collect.
func (p *Processor) NewWeakKeyTable(m *gccore.Mutator) (gccore.Ref, error) {
	return p.create(m, p.weakKeys, nil)
}

// NewWeakValueTable returns a hash table whose entries last as long as their
// values, and keep their keys alive meanwhile. An entry outlasts the finalization
// of its value, so an interned object that is revived stays the only one. It may
// collect.
func (p *Processor) NewWeakValueTable(m *gccore.Mutator) (gccore.Ref, error) {
	return p.create(m, p.weakValues, nil)
}

// storageOf returns Nil for a table that never had an entry.
func (p *Processor) storageOf(table gccore.Ref) gccore.Ref {
	p.inspect(table, TableType, TableType)
	return table.Word(0).Ref()
}

func (p *Processor) hashKey(key gccore.Word) uint32 {
	if o := p.words.Unbox(key); o != gccore.Nil {
		return addressHash(o)
	}
	return p.scramble(uint64(key))
}

// scramble keeps a guest from choosing numbers that collide.
func (p *Processor) scramble(x uint64) uint32 {
	return uint32(maphash.Comparable(p.seed, x)) | byContent
}

// find returns the number of an entry, or -1, and the storage that it is in.
func (p *Processor) find(table gccore.Ref, hash uint32, q query) (int, storage) {
	o := p.storageOf(table)
	if o == gccore.Nil {
		return -1, nil
	}
	s := view(o)
	entry, _ := s.probe(&p.words, hash, q)
	return entry, s
}

// Lookup returns the value of key.
func (p *Processor) Lookup(table gccore.Ref, key gccore.Word) (value gccore.Word, ok bool) {
	if entry, s := p.find(table, p.hashKey(key), query{key: key}); entry >= 0 {
		return *s.at(entry, valueColumn), true
	}
	return 0, false
}

// Delete removes key's entry, and reports whether it had one.
func (p *Processor) Delete(table gccore.Ref, key gccore.Word) bool {
	entry, s := p.find(table, p.hashKey(key), query{key: key})
	if entry >= 0 {
		s.kill(&p.words, entry)
	}
	return entry >= 0
}

// Len returns the number of entries, which any collection may lower.
func (p *Processor) Len(table gccore.Ref) int {
	if o := p.storageOf(table); o != gccore.Nil {
		return count(o, liveWord)
	}
	return 0
}

// Put sets the value of key. It may collect.
func (p *Processor) Put(m *gccore.Mutator, table gccore.Ref, key, value gccore.Word) error {
	if err := p.admit(m, p.words.Box(table), key, value); err != nil {
		return err
	}
	return p.put(m, table, p.hashKey(key), key, value)
}

// Find looks a value up by its content, for interning: among those that
// [Processor.Add] added with this hash, it returns one that match accepts. Match
// may be shown others too, and must not collect or change the table.
func (p *Processor) Find(table gccore.Ref, hash uint64, match func(value gccore.Word) bool) (value gccore.Word, ok bool) {
	if entry, s := p.find(table, p.scramble(hash), query{match: match}); entry >= 0 {
		return *s.at(entry, valueColumn), true
	}
	return 0, false
}

// Add adds a value for [Processor.Find], with a hash of its content. The entry lasts
// until the value dies: [Processor.Entries] yields the value as its own key, but
// [Processor.Lookup] and [Processor.Delete] do not find it. It may collect.
func (p *Processor) Add(m *gccore.Mutator, table gccore.Ref, hash uint64, value gccore.Word) error {
	if err := p.admit(m, p.words.Box(table), value); err != nil {
		return err
	}
	return p.put(m, table, p.scramble(hash), value, value)
}

// put adds or replaces an entry. It may collect.
func (p *Processor) put(m *gccore.Mutator, table gccore.Ref, hash uint32, key, value gccore.Word) error {
	c := p.expect(table, TableType, TableType).storage
	for refusal := error(nil); ; {
		if o := table.Word(0).Ref(); o != gccore.Nil {
			s := view(o)
			if refusal != nil && s[liveWord] < s[usedWord] {
				p.compact(m, c, o)
			}
			entry, cell := s.probe(&p.words, hash, query{key: key})
			if entry < 0 && !s.full() && (refusal != nil || !s.oversized()) {
				entry = s.add(&p.words, cell, hash, key, value)
				s[addedWord]++
			}
			if entry >= 0 {
				*s.at(entry, valueColumn) = value
				if !o.Young() && (p.matters(key) || p.matters(value)) {
					c.kind.Touch(m.Index(), o, entry)
				}
				return nil
			}
		}
		if refusal != nil {
			return refusal
		}
		// If there is no memory for another storage, this one may have to do.
		words := [...]gccore.Word{p.words.Box(table), key, value}
		if refusal = p.resize(m, c, words[:]); refusal != nil && !errors.Is(refusal, gccore.ErrOutOfMemory) {
			return refusal
		}
		if table, key, value = words[0].Ref(), words[1], words[2]; hash&byContent == 0 {
			hash = p.hashKey(key)
		}
	}
}

// compact drops the dead entries of a storage in place.
func (p *Processor) compact(m *gccore.Mutator, c *class, o gccore.Ref) {
	if view(o).compact(&p.words); !o.Young() {
		for entry := range usedEntries(o) { // the young ones have new numbers
			c.kind.Touch(m.Index(), o, entry)
		}
	}
}

// resize gives the table in words[0] a storage that suits its live entries. It may
// collect, and then updates words.
func (p *Processor) resize(m *gccore.Mutator, c *class, words []gccore.Word) error {
	live := p.Len(words[0].Ref())
	capacity := max(minCapacity, 1<<bits.Len(uint(live+live/2)))
	if capacity > maxCapacity {
		return fmt.Errorf("%w: a table cannot grow past %d entries", gccore.ErrOutOfMemory, live)
	}
	if old := p.storageOf(words[0].Ref()); old != gccore.Nil && view(old).capacity() == capacity {
		p.compact(m, c, old)
		return nil
	}
	var o gccore.Ref
	var err error
	p.keeping(m, words, func() {
		// Registering charges for the entries and cannot refuse, so ask for that room too.
		room := capacity * c.kind.Price()
		if err = m.Charge(room); err == nil {
			defer p.heap.Memory().Reserve(-room)
			o, err = m.AllocSized(c.layout, 0, storageBytes(capacity))
		}
	})
	table := words[0].Ref()
	if err != nil || p.Len(table) > live { // a collection's callback may have added some
		return err
	}
	*o.PayloadWord(capacityWord) = gccore.Word(capacity)
	if old := p.storageOf(table); old != gccore.Nil {
		view(o).takeOver(&p.words, view(old))
	}
	c.kind.Register(m.Index(), o)
	m.StoreWord(table, 0, p.words.Box(o))
	return nil
}

// Entries yields the keys and values of a table, in the order they were added. The
// loop's body may collect, delete and replace values. If it adds a key, the loop
// panics.
func (p *Processor) Entries(table Root) iter.Seq2[gccore.Word, gccore.Word] {
	return func(yield func(key, value gccore.Word) bool) {
		o := p.storageOf(table.Get())
		if o == gccore.Nil {
			return
		}
		added := count(o, addedWord)
		for i := range usedEntries(o) {
			s := view(o)
			key := *s.at(i, keyColumn)
			if p.words.cleared(key) {
				continue
			}
			if !yield(key, *s.at(i, valueColumn)) {
				return
			}
			if o = p.storageOf(table.Get()); count(o, addedWord) != added {
				panic("refproc: a key was added to a table during a loop over its entries")
			}
		}
	}
}
