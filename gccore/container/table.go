package container

import (
	"unsafe"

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

	added  uint64 // entries ever added, which is the serial number of the newest
	walked uint64 // added, at the last First or After; while the two are equal, After may need the tombstones

	live     uint32 // entries; workers of a collection lower it, through Page.Remove
	had      uint32 // live, after the last key was added or deleted, or Trim looked
	used     uint32 // entries and tombstones
	limit    uint32 // used may grow to this before makeRoom is due
	capacity uint32 // of the pages
	first    uint32 // no entry before this one is live; readers raise it, in oldest
	mask     uint32 // one less than the cells in index, or zero

	// The state of a rebuild, or zeros. Entries before write are linked in next, and those from
	// read on in index. The places between the two are empty.
	nextMask    uint32 // one less than the cells in next
	ready       uint32 // pages of next that have been allocated
	write, read uint32

	custodian uint32 // its number in the Custody; zero if the collector traces the pages
}

// The slots of a table.
const (
	pagesSlot = iota
	indexSlot
	nextSlot
	tableSlots
)

const (
	scanEntries = 8 // the first page has room for so many, and they need no index
	maxEntries  = 1 << 29
	pageCells   = 8192
)

// A Page holds up to [PageEntries] entries of a table:
//
//	| header | its table | a pair for each entry | an entryMeta for each |
//
// The pairs are slots. In the care of a [Custodian] they are payload, at the same offsets.
type Page gccore.Ref

// PageEntries is the most entries that a [Page] has room for.
const PageEntries = 1024

// A pair is zero in a tombstone.
type pair struct{ key, value gccore.Word }

// An entryMeta is the part of an entry that holds no references.
type entryMeta struct {
	hash  uint64
	state uint64 // the entry's serial number, above the flags
}

// The flags of an entry's state.
const (
	isLive      = 1 << iota
	stringValue // for a custodian, which cannot look at an object that may have moved
	serialShift = iota
)

const (
	pairBytes  = 2 * raw.WordSize
	entryBytes = 2 * pairBytes
)

// These accessors use unsafe directly, which keeps their callers within the inliner's budget.

//go:nocheckptr
func (p Page) pair(i uint32) *pair { return (*pair)(unsafe.Add(nil, p+pairBytes*Page(1+i))) }

//go:nocheckptr
func (p Page) meta(room, i uint32) *entryMeta {
	return (*entryMeta)(unsafe.Add(nil, p+pairBytes*Page(1+room+i)))
}

//go:nocheckptr
func at(o gccore.Ref) *table { return (*table)(unsafe.Add(nil, o)) }

func (t *table) ref() gccore.Ref { return gccore.Ref(raw.AddrOf(t)) }

// child reads a slot of a directory.
//
//go:nocheckptr
func child(directory gccore.Ref, i uint32) *gccore.Ref {
	return (*gccore.Ref)(unsafe.Add(nil, directory+raw.WordSize*gccore.Ref(1+i)))
}

// page returns the page of entry n.
//
//go:nocheckptr
func (t *table) page(n uint32) Page {
	if t.capacity <= PageEntries {
		return Page(t.pages)
	}
	return *(*Page)(unsafe.Add(nil, t.pages+raw.WordSize*gccore.Ref(1+n/PageEntries)))
}

func (t *table) pair(n uint32) *pair { return t.page(n).pair(n % PageEntries) }

func (t *table) meta(n uint32) *entryMeta {
	return t.page(n).meta(min(t.capacity, PageEntries), n%PageEntries)
}

// holds reports whether entry n, whose pair is e, is live. It seldom has to read the entryMeta.
func (t *table) holds(n uint32, e *pair) bool { return e.key != 0 || t.lives(n) }

// lives stays a call, so that holds inlines.
//
//go:noinline
func (t *table) lives(n uint32) bool { return t.meta(n).state&isLive != 0 }

// seek returns the first live entry from n on, or else used.
func (t *table) seek(n uint32) uint32 {
	for ; n < t.used; n++ {
		if n >= t.write && n < t.read {
			n = t.read - 1
		} else if t.meta(n).state&isLive != 0 {
			break
		}
	}
	return n
}

// An index is an array of mask+1 cells, in one page or under a directory. A cell is zero, or has
// one more than an entry's number in the bits of mask, and that entry's hash in the others.
type index struct {
	root gccore.Ref
	mask uint32
}

//go:nocheckptr
func (x index) cell(i uint32) *uint32 {
	page := x.root
	if x.mask >= pageCells {
		page = *child(page, i/pageCells)
	}
	return (*uint32)(unsafe.Add(nil, page+raw.WordSize+4*gccore.Ref(i%pageCells)))
}

// link makes the first free cell for hash lead to entry n. If t is not nil, the cell of a tombstone
// with the same hash counts as free, so adding and deleting one key again and again does not
// lengthen its probe.
func (x index) link(t *table, hash uint64, n uint32) {
	tag := uint32(hash) &^ x.mask
	for i := uint32(hash); ; i++ {
		cell := x.cell(i & x.mask)
		if other := *cell ^ tag - 1; *cell == 0 || other < x.mask && t != nil && !t.holds(other, t.pair(other)) {
			*cell = tag | (n + 1)
			return
		}
	}
}

// sparse reports whether nearly all that is used is tombstones.
func (t *table) sparse() bool { return t.live+scanEntries < t.used/8 }

// makeTombstone keeps the entry's hash and serial number.
func makeTombstone(e *pair, n *entryMeta) {
	*e = pair{}
	n.state = n.state >> serialShift << serialShift
}
