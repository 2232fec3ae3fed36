package refproc

import (
	"cmp"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

// A storage is a view of the payload that holds a table's entries:
//
//	| counts | key and value of each entry | hash of each entry | index |
//
// Entries lie in the order they were added, and stay put until the storage is
// replaced. So the young ones are one short row, however they hash.
//
// The low bits of a cell of the index are one more than an entry's number, and the
// rest come from its hash. Cells are never removed one by one: an entry that dies
// leaves its cell, and one whose key moves gets another.
type storage struct {
	words  []gccore.Word // the counts and the entries
	hashes []uint32
	index  []uint32
}

const (
	usedWord     = iota // entries, with the dead
	liveWord            // entries
	cellsWord           // that are not empty
	capacityWord        // a power of two
	addedWord           // entries ever added to the table
	countWords
)

const (
	keyColumn   = 0
	valueColumn = 1

	entryBytes  = 2*8 + 4 + 2*4
	minCapacity = 4
	maxCapacity = 1 << 30
)

func storageBytes(capacity int) int { return 8*countWords + capacity*entryBytes }

func view(o gccore.Ref) storage {
	words := payload(o)
	capacity := int(words[capacityWord])
	n := countWords + 2*capacity
	rest := object.Payload[uint32](o)[2*n:]
	return storage{words[:n], rest[:capacity], rest[capacity:]}
}

func usedEntries(o gccore.Ref) int { return int(*o.PayloadWord(usedWord)) }

func word(words []gccore.Word, entry, column int) *gccore.Word {
	return &words[countWords+2*entry+column]
}

// crowded reports whether the storage should be replaced before an entry is added:
// because it is full, or because nearly all of it is dead.
func (s *storage) crowded() bool {
	return int(s.words[usedWord]) == len(s.hashes) || 16*(int(s.words[liveWord])+minCapacity) < len(s.hashes)
}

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

// probe returns the live entry with this hash that match accepts, or else -1 and
// the cell for one. That is the cell of a dead entry with the same hash if there is
// any, so a key that comes and goes does not lengthen its probe.
func (s *storage) probe(c codec, hash uint32, match func(entry int) bool) (entry int, cell *uint32) {
	mask := uint32(len(s.index) - 1)
	for at := hash; ; at += stride(hash) {
		x := &s.index[at&mask]
		switch entry := int(*x&mask) - 1; {
		case *x == 0:
			return -1, cmp.Or(cell, x)
		case (*x^hash)&^mask != 0:
		case c.cleared(*word(s.words, entry, keyColumn)):
			cell = x
		case match(entry):
			return entry, x
		}
	}
}

func (s *storage) emptyCell(hash uint32) *uint32 {
	mask := uint32(len(s.index) - 1)
	at := hash
	for s.index[at&mask] != 0 {
		at += stride(hash)
	}
	return &s.index[at&mask]
}

// link makes a cell lead to an entry. Once the index is three quarters full, it is
// built anew, which leaves it at most half full.
func (s *storage) link(c codec, cell *uint32, hash uint32, entry int) {
	if *cell == 0 {
		s.words[cellsWord]++
	}
	s.hashes[entry], *cell = hash, hash&^uint32(len(s.index)-1)|uint32(entry+1)
	if int(s.words[cellsWord]) > len(s.index)/4*3 {
		s.reindex(c)
	}
}

func (s *storage) reindex(c codec) {
	clear(s.index)
	s.words[cellsWord] = 0
	for entry, hash := range s.hashes[:s.words[usedWord]] {
		if !c.cleared(*word(s.words, entry, keyColumn)) {
			s.link(c, s.emptyCell(hash), hash, entry)
		}
	}
}

// add appends an entry, and returns its number.
func (s *storage) add(c codec, cell *uint32, hash uint32, key, value gccore.Word) int {
	entry := int(s.words[usedWord])
	s.words[usedWord]++
	s.words[liveWord]++
	*word(s.words, entry, keyColumn), *word(s.words, entry, valueColumn) = key, value
	s.link(c, cell, hash, entry)
	return entry
}

// takeOver moves the live entries of old into s, which is empty.
func (s *storage) takeOver(c codec, old *storage) {
	for i, hash := range old.hashes[:old.words[usedWord]] {
		if key := *word(old.words, i, keyColumn); !c.cleared(key) {
			s.add(c, s.emptyCell(hash), hash, key, *word(old.words, i, valueColumn))
		}
	}
	s.words[addedWord] = old.words[addedWord]
	old.words[usedWord] = 0 // it stays registered until it is found dead
}

// kill removes an entry, unless it is dead.
func (c codec) kill(words []gccore.Word, entry int) {
	if key := word(words, entry, keyColumn); !c.cleared(*key) {
		*key, *word(words, entry, valueColumn) = c.Box(gone), 0
		words[liveWord]--
	}
}

// A column is the keys or the values of a storage, as a [Field].
type column struct {
	codec
	column int
}

func (c *column) Get(holder gccore.Ref, i int) gccore.Ref {
	return c.referent(*word(payload(holder), i, c.column))
}

func (c *column) Set(holder gccore.Ref, i int, now gccore.Ref) {
	s := view(holder)
	w := word(s.words, i, c.column)
	if *w = w.WithRef(now); c.column == keyColumn && s.hashes[i]&byContent == 0 {
		hash := addressHash(now)
		s.link(c.codec, s.emptyCell(hash), hash, i)
	}
}

func (c *column) Clear(holder gccore.Ref, i int) { c.kill(payload(holder), i) }
