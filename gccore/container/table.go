package container

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
)

// A table is the object that [Tables.NewTable] returns.
//
// Its entries are numbered in the order they were added, and lie in pages. A deleted one stays as
// a tombstone until a rebuild slides the live ones down; see rebuild.go. The index leads from
// a hash to an entry's number, by linear probing. Its cells are never removed: one that leads to a
// tombstone or to another key is passed over. Entries and cells come in pages of a bounded size,
// so no call copies or clears more than one, and shrinking only has to let go of some.
//
// No hash comes from where a key now is, so moving objects changes nothing here.
type table struct {
	_     raw.Header
	pages gccore.Ref // the one page, or a directory of pages if there is room for more entries
	index gccore.Ref // likewise, of cells; Nil while the entries are few enough to scan
	next  gccore.Ref // the index that a rebuild is making

	added  uint64 // entries ever, which is the serial number of the last
	walked uint64 // while this equals added, a walk by keys may need the tombstones

	live     uint32 // entries; workers of a collection lower it, through Page.Remove
	used     uint32 // entries and tombstones
	limit    uint32 // used may grow to this before makeRoom is due
	capacity uint32 // of the pages
	first    uint32 // no entry before this one is live
	mask     uint32 // one less than the cells in index, or zero

	// Of a rebuild, or zero. Entries before write are in next, those from read on are in
	// index, and between the two are none.
	nextMask, ready, write, read uint32

	custodian uint32 // one more than its number, or zero
}

// The slots of a table.
const (
	pagesSlot = iota
	indexSlot
	nextSlot
	tableSlots
)

const (
	minEntries  = 4
	scanEntries = 8 // so many are searched with no index
	maxEntries  = 1 << 29
	pageCells   = 8192
)

// A Page holds up to [PageEntries] entries of a table:
//
//	| header | its table | a pair for each entry | a note for each entry |
//
// The pairs are slots. In the care of a [Custodian] they are payload, at the same offsets.
type Page gccore.Ref

// PageEntries is the most entries that a [Page] has room for.
const PageEntries = 1024

// A pair is zero in a tombstone.
type pair struct{ key, value gccore.Word }

type note struct {
	hash  uint64
	stamp uint64 // the entry's serial number, above the flags
}

// The flags of a stamp. A collection cannot look at an object to tell whether it is a string.
const (
	isLive = 1 << iota
	stringKey
	stringValue // only in a custodian's pages
	serialShift = iota
)

const (
	pairBytes  = 2 * raw.WordSize
	entryBytes = 2 * pairBytes
)

func (p Page) pair(i uint32) *pair { return raw.At[pair](raw.Addr(p).Slot(1 + 2*int(i))) }

func (p Page) note(room, i uint32) *note { return raw.At[note](raw.Addr(p).Slot(1 + 2*int(room+i))) }

func (t *table) ref() gccore.Ref { return gccore.Ref(raw.AddrOf(t)) }

// child reads a slot of a directory.
func child(directory gccore.Ref, i uint32) *gccore.Ref {
	return raw.At[gccore.Ref](raw.Addr(directory).Slot(int(i)))
}

// page returns the page of entry n.
func (t *table) page(n uint32) Page {
	if t.capacity <= PageEntries {
		return Page(t.pages)
	}
	return Page(*child(t.pages, n/PageEntries))
}

func (t *table) pair(n uint32) *pair { return t.page(n).pair(n % PageEntries) }

func (t *table) entry(n uint32) (*pair, *note) {
	p := t.page(n)
	return p.pair(n % PageEntries), p.note(min(t.capacity, PageEntries), n%PageEntries)
}

func (t *table) note(n uint32) *note {
	return t.page(n).note(min(t.capacity, PageEntries), n%PageEntries)
}

// holds reports whether entry n, whose pair is e, is live. It seldom has to read the note.
func (t *table) holds(n uint32, e *pair) bool { return e.key != 0 || t.note(n).stamp&isLive != 0 }

// seek returns the first live entry from n on, or else used.
func (t *table) seek(n uint32) uint32 {
	for ; n < t.used; n++ {
		if n >= t.write && n < t.read {
			n = t.read - 1
		} else if t.holds(n, t.pair(n)) {
			break
		}
	}
	return n
}

// An index is the cells of one. A cell is zero, or has one more than an entry's number in the
// bits of mask, and that entry's hash in the others.
type index struct {
	root gccore.Ref
	mask uint32
}

func (x index) cell(at uint32) *uint32 {
	page := x.root
	if x.mask >= pageCells {
		page = *child(page, at/pageCells)
	}
	return raw.At[uint32](raw.Addr(page) + raw.WordSize + 4*raw.Addr(at%pageCells))
}

func (x index) emptyCell(hash uint64) *uint32 {
	for at := uint32(hash); ; at++ {
		if cell := x.cell(at & x.mask); *cell == 0 {
			return cell
		}
	}
}

func (x index) link(cell *uint32, hash uint64, n uint32) { *cell = uint32(hash)&^x.mask | (n + 1) }

// A query picks out an entry among those with its hash.
type query struct {
	hash  uint64
	key   gccore.Word
	match func(n uint32, e *pair) bool // if set, it decides in place of key, and sees tombstones too
}

func (q *query) accepts(t *table, n uint32, e *pair) bool {
	if q.match != nil {
		return q.match(n, e)
	}
	return e.key == q.key && t.holds(n, e)
}

// find returns the number and pair of the entry that q asks for. If there is none, the pair is
// nil, and cell is the one for such an entry, if there is an index.
//
// That is the cell of a tombstone with the same hash, if there is one. So a key that is added
// and deleted again and again does not lengthen its probe.
func (t *table) find(q *query) (n uint32, e *pair, cell *uint32) {
	if t.mask == 0 {
		for n := range t.used {
			if page := Page(t.pages); page.note(t.capacity, n).hash == q.hash && q.accepts(t, n, page.pair(n)) {
				return n, page.pair(n), nil
			}
		}
		return 0, nil, nil
	}
	for x := (index{t.index, t.mask}); ; x = (index{t.next, t.nextMask}) {
		var free *uint32
		for at := uint32(q.hash); ; at++ {
			c := x.cell(at & x.mask)
			if *c == 0 {
				if free == nil {
					free = c
				}
				break
			}
			if (*c^uint32(q.hash))&^x.mask != 0 {
				continue
			}
			n = *c&x.mask - 1
			if e = t.pair(n); q.accepts(t, n, e) {
				return n, e, nil
			}
			if free == nil && !t.holds(n, e) {
				free = c
			}
		}
		if x.root != t.index {
			return 0, nil, cell
		}
		if cell = free; t.write == 0 {
			return 0, nil, cell
		}
	}
}

// sparse reports whether nearly all that is used is tombstones.
func (t *table) sparse() bool { return t.live+scanEntries < t.used/8 }

// bury makes a tombstone, which keeps the entry's hash and serial number.
func bury(e *pair, n *note) {
	*e = pair{}
	n.stamp = n.stamp >> serialShift << serialShift
}
