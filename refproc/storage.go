package refproc

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

// A storage is a view of the payload that holds a table's entries:
//
//	| counts | key and value of each entry | hash of each entry | index |
//
// Entries lie in the order they were added, and stay put until the storage is
// replaced. So the young ones are one short row, however they hash, and neither
// moving a key nor clearing an entry touches the index.
//
// The index is probed linearly, and at most half full. The low bits of a cell
// are one more than an entry's number, and the rest come from its hash.
type storage struct {
	words  []gccore.Word // the counts and the entries
	hashes []uint32
	index  []uint32
}

const (
	usedWord     = iota // entries, with the dead
	liveWord            // entries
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

func cell(words []gccore.Word, entry, column int) *gccore.Word {
	return &words[countWords+2*entry+column]
}

// crowded reports whether the storage should be replaced before an entry is added:
// because it is full, or because nearly all of it is dead.
func (s *storage) crowded() bool {
	return int(s.words[usedWord]) == len(s.hashes) || 16*(int(s.words[liveWord])+minCapacity) < len(s.hashes)
}

// probe returns the live entry with this hash that match accepts, or else -1 and
// the place in the index for one. That is the place of a dead entry with the same
// hash if there is any, so a key that comes and goes does not lengthen its probe.
func (s *storage) probe(c codec, hash uint32, match func(entry int) bool) (entry, place int) {
	mask := uint32(len(s.index) - 1)
	place = -1
	for at := hash & mask; ; at = (at + 1) & mask {
		x := s.index[at]
		switch {
		case x == 0:
			if place < 0 {
				place = int(at)
			}
			return -1, place
		case (x^hash)&^mask != 0:
		case c.cleared(*cell(s.words, int(x&mask)-1, keyColumn)):
			place = int(at)
		case match(int(x&mask) - 1):
			return int(x&mask) - 1, int(at)
		}
	}
}

// add appends an entry, and returns its number.
func (s *storage) add(place int, hash uint32, key, value gccore.Word) int {
	entry := int(s.words[usedWord])
	s.words[usedWord]++
	s.words[liveWord]++
	*cell(s.words, entry, keyColumn), *cell(s.words, entry, valueColumn) = key, value
	s.hashes[entry] = hash
	s.index[place] = hash&^uint32(len(s.index)-1) | uint32(entry+1)
	return entry
}

// takeOver moves the live entries of old into s, which is empty.
func (s *storage) takeOver(c codec, old *storage) {
	mask := len(s.index) - 1
	for i, hash := range old.hashes[:old.words[usedWord]] {
		if key := *cell(old.words, i, keyColumn); !c.cleared(key) {
			place := int(hash) & mask
			for s.index[place] != 0 {
				place = (place + 1) & mask
			}
			s.add(place, hash, key, *cell(old.words, i, valueColumn))
		}
	}
	s.words[addedWord] = old.words[addedWord]
	old.words[usedWord] = 0 // it stays registered until it is found dead
}

// kill removes an entry, unless it is dead.
func (c codec) kill(words []gccore.Word, entry int) {
	if key := cell(words, entry, keyColumn); !c.cleared(*key) {
		*key, *cell(words, entry, valueColumn) = c.Box(gone), 0
		words[liveWord]--
	}
}

// A column is the keys or the values of a storage, as a [Field].
type column struct {
	codec
	column int
}

func (c *column) Get(holder gccore.Ref, i int) gccore.Ref {
	return c.referent(*cell(payload(holder), i, c.column))
}

func (c *column) Set(holder gccore.Ref, i int, now gccore.Ref) {
	w := cell(payload(holder), i, c.column)
	*w = w.WithRef(now)
}

func (c *column) Clear(holder gccore.Ref, i int) { c.kill(payload(holder), i) }
