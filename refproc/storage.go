package refproc

import (
	"example.com/weft.git/gccore"
)

// A storage is the payload that holds a table's entries:
//
//	| counts | key and value of each entry | index | hash of each entry |
//
// Entries lie in the order they were added, and stay put until the storage is replaced or
// compacted. So the young ones are one short row, however they hash.
//
// Hashes, and the cells of the index, take half a word each. The low bits of a cell
// are one more than an entry's number, and the rest come from its hash. Cells are
// never removed one by one: an entry that dies leaves its cell, and one whose key
// moves gets another.
type storage []gccore.Word

const (
	usedWord     = iota // entries, with the dead
	liveWord            // entries
	cellsWord           // that are not empty
	capacityWord        // a power of two; the index has twice as many cells
	addedWord           // entries ever added to the table
	countWords
)

const (
	keyColumn   = 0
	valueColumn = 1

	entryBytes  = 2*8 + 2*4 + 4
	minCapacity = 4
	maxCapacity = 1 << 30
)

func storageBytes(capacity int) int { return 8*countWords + capacity*entryBytes }

func view(o gccore.Ref) storage { return payload(o) }

func count(o gccore.Ref, word int) int { return int(*o.PayloadWord(word)) }

func usedEntries(o gccore.Ref) int { return count(o, usedWord) }

func entryCapacity(o gccore.Ref) int { return count(o, capacityWord) }

func (s storage) capacity() int { return int(s[capacityWord]) }

func (s storage) at(entry, column int) *gccore.Word { return &s[countWords+2*entry+column] }

func (s storage) index() halves  { return halves(s[countWords+2*s.capacity():][:s.capacity()]) }
func (s storage) hashes() halves { return halves(s[countWords+3*s.capacity():]) }

type halves []gccore.Word

func (h halves) mask() uint32        { return uint32(2*len(h) - 1) }
func (h halves) get(i uint32) uint32 { return uint32(h[i/2] >> (i % 2 * 32)) }

func (h halves) set(i, x uint32) { h[i/2] ^= gccore.Word(h.get(i)^x) << (i % 2 * 32) }

func (s storage) full() bool { return s[usedWord] == s[capacityWord] }

func (s storage) oversized() bool { return 16*(s[liveWord]+minCapacity) < s[capacityWord] }

// byContent is set in the hash of an entry that does not depend on an address.
const byContent = 1 << 31

// addressHash needs no look at the object. It scatters each KiB of addresses and
// keeps the order within, so objects that were made together share cache lines.
func addressHash(o gccore.Ref) uint32 {
	x := uint64(o>>10) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	return (uint32(x>>32)&^127 | uint32(o>>3)&127) &^ byContent
}

// stride is the odd distance between a hash's cells. It is far, since neighbours
// fill whole rows, and it is the same for neighbours, which so stay together.
func stride(hash uint32) uint32 { return (hash>>7)*0x9e3779b1>>7 | 1 }

// A query picks out an entry among those with its hash.
type query struct {
	key   gccore.Word
	match func(value gccore.Word) bool // if set, this decides in place of the key
}

// probe returns the live entry that q asks for, or else -1 and the cell for one.
// That is one that a dead or moved key with the same hash left, if there is any,
// so an address that is used again and again does not lengthen its probe.
func (s storage) probe(c *codec, hash uint32, q query) (entry int, cell uint32) {
	index := s.index()
	mask, reusable := index.mask(), false
	for at := hash & mask; ; at = (at + stride(hash)) & mask {
		x := index.get(at)
		if x == 0 {
			if !reusable {
				cell = at
			}
			return -1, cell
		}
		if (x^hash)&^mask != 0 {
			continue
		}
		entry := int(x&mask) - 1
		if key := *s.at(entry, keyColumn); c.cleared(key) {
			cell, reusable = at, true
		} else if q.match == nil && key == q.key || q.match != nil && q.match(*s.at(entry, valueColumn)) {
			return entry, at
		} else if (x^s.hashes().get(uint32(entry)))&^mask != 0 {
			cell, reusable = at, true
		}
	}
}

func (s storage) emptyCell(hash uint32) uint32 {
	index := s.index()
	at := hash & index.mask()
	for index.get(at) != 0 {
		at = (at + stride(hash)) & index.mask()
	}
	return at
}

// link makes a cell lead to an entry. Once the index is three quarters full, it is
// built anew, which leaves it at most half full.
func (s storage) link(c *codec, cell, hash uint32, entry int) {
	index := s.index()
	if index.get(cell) == 0 {
		s[cellsWord]++
	}
	index.set(cell, hash&^index.mask()|uint32(entry+1))
	s.hashes().set(uint32(entry), hash)
	if 2*s[cellsWord] > 3*s[capacityWord] {
		s.reindex(c)
	}
}

func (s storage) clearIndex() {
	clear(s.index())
	s[cellsWord] = 0
}

func (s storage) reindex(c *codec) {
	s.clearIndex()
	for entry := range int(s[usedWord]) {
		if hash := s.hashes().get(uint32(entry)); !c.cleared(*s.at(entry, keyColumn)) {
			s.link(c, s.emptyCell(hash), hash, entry)
		}
	}
}

// add appends an entry, and returns its number.
func (s storage) add(c *codec, cell, hash uint32, key, value gccore.Word) int {
	entry := int(s[usedWord])
	s[usedWord]++
	s[liveWord]++
	*s.at(entry, keyColumn), *s.at(entry, valueColumn) = key, value
	s.link(c, cell, hash, entry)
	return entry
}

// takeOver moves the live entries of old into s, whose index is empty.
func (s storage) takeOver(c *codec, old storage) {
	used := int(old[usedWord])
	old[usedWord], old[liveWord] = 0, 0 // it stays registered until it is found dead
	for entry := range used {
		if key := *old.at(entry, keyColumn); !c.cleared(key) {
			hash := old.hashes().get(uint32(entry))
			s.add(c, s.emptyCell(hash), hash, key, *old.at(entry, valueColumn))
		}
	}
	s[addedWord] = old[addedWord]
}

func (s storage) compact(c *codec) {
	s.clearIndex()
	s.takeOver(c, s)
}

// kill removes an entry, unless it is dead.
func (s storage) kill(c *codec, entry int) {
	if key := s.at(entry, keyColumn); !c.cleared(*key) {
		*key, *s.at(entry, valueColumn) = c.Box(gone), 0
		s[liveWord]--
	}
}

// A column is the keys or the values of a storage, as a [Field].
type column struct {
	codec
	column int
}

func (c *column) Get(holder gccore.Ref, i int) gccore.Ref {
	return c.referent(*view(holder).at(i, c.column))
}

func (c *column) Set(holder gccore.Ref, i int, now gccore.Ref) {
	s := view(holder)
	w := s.at(i, c.column)
	if *w = w.WithRef(now); c.column == keyColumn && s.hashes().get(uint32(i))&byContent == 0 {
		hash := addressHash(now)
		s.link(&c.codec, s.emptyCell(hash), hash, i)
	}
}

func (c *column) Clear(holder gccore.Ref, i int) { view(holder).kill(&c.codec, i) }
