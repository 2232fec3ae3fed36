package container

import (
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

// A Custodian looks after the pages of some tables in the collector's place, from a
// [example.com/weft.git/gccore/trace.Hook]. In each collection it traces or removes their entries,
// and updates the words whose objects moved. Module refproc makes tables weak this way, and a
// runtime has no need of it.
type Custodian interface {
	// Price returns the bytes that Adopt charges for each entry that a page has room for.
	Price() int
	// Adopt puts a new, empty page in its care, until the page dies. It gets the Index of the mutator.
	Adopt(mutator int, p Page)
	// Touch is the write barrier for entry i of an old page.
	Touch(mutator int, p Page, i int)
}

// Custody hands tables to custodians, which it numbers from one. Zero is the collector.
type Custody struct{ tables *Tables }

// NewCustody gives tables their custodians. Call it once, before they are used.
func NewCustody(ts *Tables, custodians ...Custodian) Custody {
	ts.custodians = custodians
	return Custody{ts}
}

// Of returns the number of a table's custodian.
func (c Custody) Of(table gccore.Ref) int { return int(c.tables.open(table).custodian) }

// Transfer gives a table another custodian. It copies the entries to new pages, in the same order,
// so cursors stay valid. It may collect.
func (c Custody) Transfer(m *gccore.Mutator, table gccore.Ref, custodian int) error {
	if err := c.tables.admit(m, table, 0, 0); err != nil {
		return err
	}
	defer m.Scope().Close()
	for root := m.Root(table); int(rooted(root).custodian) != custodian; {
		if err := c.tables.tryTransfer(m, root, uint32(custodian)); err != nil {
			return err
		}
	}
	return nil
}

// tryTransfer does nothing if a collection resizes the table meanwhile. It may collect.
func (ts *Tables) tryTransfer(m *gccore.Mutator, root gccore.Local, custodian uint32) error {
	capacity := rooted(root).capacity
	if capacity == 0 {
		rooted(root).custodian = custodian
		return nil
	}
	room := min(capacity, PageEntries)
	directory, err := m.AllocSized(ts.directories, int(capacity/room), 0)
	if err != nil {
		return err
	}
	pages := m.Root(directory)
	for i := range int(capacity / room) {
		page, err := ts.newPage(m, custodian, room)
		if err != nil {
			return err
		}
		m.Store(pages.Get(), i, gccore.Ref(page))
	}
	t := rooted(root)
	if t.capacity != capacity {
		return nil
	}
	t.custodian = custodian
	for i := range capacity / room {
		page := Page(pages.Get().Get(int(i)))
		t.page(i*room).moveTo(page, room, room)
		t.own(m, page)
	}
	if capacity == room {
		pages.Set(pages.Get().Get(0))
	}
	m.Store(root.Get(), pagesSlot, pages.Get())
	ts.rewrite(m, t)
	return nil
}

// newUntracedPage may collect.
func (ts *Tables) newUntracedPage(m *gccore.Mutator, c Custodian, room int) (Page, error) {
	// Adopt charges and cannot refuse, so ask for that room first.
	price := room * c.Price()
	if err := m.Charge(price); err != nil {
		return 0, err
	}
	defer ts.heap.Memory().Reserve(-price)
	page, err := m.AllocSized(ts.untracedPages, 1, entryBytes*room)
	if err == nil {
		c.Adopt(m.Index(), Page(page))
	}
	return Page(page), err
}

// Trim shrinks the table of a page if it has much room to spare. It is for the end of a full
// collection, when all words are up to date, and has that collection free the pages that it drops.
// Left for the next, they would take as much of the heap as the entries that die meanwhile.
func (c Custody) Trim(collection trace.Collection, p Page) {
	if p.Len() == 0 {
		return
	}
	t := p.table()
	if t.live > 0 && t.walked == t.added {
		return // a cursor may need the tombstones, for as long as no key is added
	}
	worthwhile := t.worthTrimming(collection.Marking())
	t.had = t.live
	if !worthwhile {
		return
	}
	c.tables.slideInPlace(nil, t, min(t.mask+1, cellsFor(t.live)))
	for t.canDropPage(t.used) {
		collection.Free(gccore.Ref(t.dropPage(nil)))
	}
	if t.live == 0 {
		t.empty()
	}
}

// worthTrimming weighs the room to be gained against the time, which is for every entry. The last pause of a
// marking is meant to be short, so unless the table is nearly empty, only the entries that it has just removed count.
func (t *table) worthTrimming(marking bool) bool {
	gain := t.capacity - t.live
	if marking && t.live >= t.capacity/8 {
		gain = t.had - t.live
	}
	return t.live == 0 || gain >= max(t.capacity/4, PageEntries)
}

// owner is Nil in a page that is no table's, or is not a custodian's.
func (p Page) owner() *gccore.Ref { return child(gccore.Ref(p), 0) }

func (p Page) table() *table { return at(*p.owner()) }

func (t *table) own(m *gccore.Mutator, p Page) {
	if t.custodian != 0 {
		m.Store(gccore.Ref(p), 0, t.ref())
	}
}

// disown marks a page that its table has dropped. The custodian keeps it until it dies, but sees no entries in it.
func (p Page) disown() { *p.owner() = gccore.Nil }

func (t *table) disownPages() {
	for n := uint32(0); n < t.capacity; n += PageEntries {
		t.page(n).disown()
	}
}

// Cap returns how many entries the page has room for.
func (p Page) Cap() int { return int(uint16(raw.Addr(p).Header()>>32)) / entryBytes }

// Len returns how many entries need looking after. Those that are not in use hold zeros.
func (p Page) Len() int {
	if *p.owner() == gccore.Nil {
		return 0
	}
	return p.Cap()
}

// A Column is the keys or the values of a [Page].
type Column uint8

// The columns.
const (
	Keys Column = iota
	Values
)

// At returns the address of a word of entry i, which must be less than Cap.
func (p Page) At(c Column, i int) *gccore.Word {
	return raw.At[gccore.Word](raw.Addr(p).Slot(1 + 2*i + int(c)))
}

// IsString reports whether that word holds a string, and does not look at its object.
func (p Page) IsString(c Column, i int) bool {
	meta := p.meta(uint32(p.Cap()), uint32(i))
	if c == Keys {
		return meta.hash&ofText != 0
	}
	return meta.state&stringValue != 0
}

// Remove removes entry i, unless it has gone. It may be called on several pages at once.
func (p Page) Remove(i int) {
	if n := p.meta(uint32(p.Cap()), uint32(i)); n.state&isLive != 0 {
		makeTombstone(p.pair(uint32(i)), n)
		atomic.AddUint32(&p.table().live, ^uint32(0))
	}
}
