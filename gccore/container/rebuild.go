package container

import (
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"unsafe"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
)

// Once half of the index is in use, or a table would add a page though a third of its entries are
// tombstones, it is rebuilt in steps between the keys that are added:
//
//  1. The pages of the next index are allocated.
//  2. Entries slide down over the tombstones, and are linked in the next index. New ones still go at
//     the end and in the old index, so a search tries both.
//  3. The slide overtakes the new entries, and the next index takes the old one's place.
//
// A step takes microseconds at any size. TestTablesMatchASlice meets each state.
const (
	stepEntries = PageEntries
	stepKeys    = stepEntries / 8 // added between two steps
	warmEntries = 128             // whose cells are touched together; it divides a page
)

// cellsFor returns the size of an index that so many entries leave room in.
func cellsFor(entries uint32) uint32 { return 1 << bits.Len32(max(3*entries, 2*scanEntries)) }

// makeRoom lets a table take at least one more entry. It may collect, and returns its arguments as
// they now are.
//
// A collection may trim the table, and its callbacks may write to it. So the table is consistent
// at each allocation, and is read again after it.
func (ts *Tables) makeRoom(m *gccore.Mutator, o gccore.Ref, key, value gccore.Word) (gccore.Ref, gccore.Word, gccore.Word, error) {
	defer m.Scope().Close()
	root, k, v := m.Root(o), m.RootWord(ts.encoding, key), m.RootWord(ts.encoding, value)
	if t := rooted(root); t.limit == 0 && t.sparse() {
		ts.compact(m, t)
	}
	err := ts.rebuildSome(m, root)
	for t := rooted(root); err == nil && t.used == t.capacity; t = rooted(root) {
		err = ts.addPage(m, root)
	}
	t := rooted(root)
	switch {
	case err == nil && t.next != gccore.Nil:
		t.limit = min(t.capacity, t.used+stepKeys, t.indexLimit())
	case err == nil:
		t.limit = min(t.capacity, t.indexRoom())
	case errors.Is(err, gccore.ErrOutOfMemory): // use up the room that the table has
		if t.live < t.used {
			ts.compact(m, t)
			err = nil
		}
		if t.limit = min(t.capacity, t.indexLimit()); t.used < t.limit {
			err = nil
		}
	}
	return root.Get(), k.Get(), v.Get(), err
}

func rooted(root gccore.Local) *table { return at(root.Get()) }

// indexRoom returns how many entries can be used before a rebuild is due.
func (t *table) indexRoom() uint32 { return max(scanEntries, (t.mask+1)/2) }

// littered reports whether a table should reuse its tombstones, and not take another page.
func (t *table) littered() bool { return t.used > PageEntries && t.live <= t.used/3*2 }

// indexLimit returns how many entries the index takes at most. Only a table that ran out of memory
// for a rebuild comes to that, and it then adds no key until one is finished.
func (t *table) indexLimit() uint32 { return max(scanEntries, (t.mask+1)/4*3) }

// rebuildSome takes a step, if a rebuild is due or going on. It may collect.
func (ts *Tables) rebuildSome(m *gccore.Mutator, root gccore.Local) error {
	if t := rooted(root); t.next == gccore.Nil {
		if t.used < t.indexRoom() && !t.littered() {
			return nil
		}
		if t.live >= maxEntries {
			return fmt.Errorf("%w: a table cannot grow past %d entries", gccore.ErrOutOfMemory, t.live)
		}
		// The slide gains seven entries for each key added, so used/7 more come before it ends.
		cells := cellsFor(t.live + t.used/7)
		if t.used <= stepEntries && (cells <= t.mask+1 || t.live <= scanEntries/2) {
			ts.slideInPlace(m, t, t.mask+1)
			return nil
		}
		if err := ts.beginRebuild(m, root, cells); err != nil {
			return err
		}
	}
	// An index of n pages is ready long before the old one has taken n * stepKeys entries too many.
	if t := rooted(root); t.ready < (t.nextMask+1)/pageCells {
		page, err := m.AllocSized(ts.cells, 0, 4*pageCells)
		if t = rooted(root); err == nil && t.ready < (t.nextMask+1)/pageCells {
			m.Store(t.next, int(t.ready), page)
			t.ready++
		}
		return err
	}
	if t := rooted(root); t.next != gccore.Nil {
		ts.slide(m, t, stepEntries)
	}
	return nil
}

// beginRebuild may collect.
func (ts *Tables) beginRebuild(m *gccore.Mutator, root gccore.Local, cells uint32) (err error) {
	added, mask := rooted(root).added, rooted(root).mask
	var next gccore.Ref
	var ready uint32
	if cells <= pageCells {
		ready = 1
		next, err = m.AllocSized(ts.cells, 0, 4*int(cells))
	} else {
		next, err = m.AllocSized(ts.directories, int(cells/pageCells), 0)
	}
	if t := rooted(root); err == nil && t.added == added && t.mask == mask {
		m.Store(root.Get(), nextSlot, next)
		t.nextMask, t.ready = cells-1, ready
	}
	return err
}

// slide takes up to budget entries further, and ends the rebuild if those were the last.
//
// The mutator is nil in [Custody.Trim], where no store needs a barrier, and which drops pages itself.
func (ts *Tables) slide(m *gccore.Mutator, t *table, budget uint32) {
	next := index{t.next, t.nextMask}
	end := min(t.used, t.read+budget)
	if t.first <= end { // the oldest entry may move
		t.first = min(t.first, t.write)
	}
	for ; t.read < end; t.read++ {
		if t.read%warmEntries == 0 && next.mask >= pageCells {
			t.warm(next, t.read, min(t.read+warmEntries, end))
		}
		e, n := t.pair(t.read), t.meta(t.read)
		entry, meta := *e, *n
		if t.write != t.read || meta.state&isLive == 0 {
			*e, *n = pair{}, entryMeta{}
		}
		if meta.state&isLive == 0 {
			continue
		}
		if next.root != gccore.Nil {
			next.link(nil, meta.hash, t.write)
		}
		if t.write != t.read {
			*t.pair(t.write), *t.meta(t.write) = entry, meta
			if m != nil {
				ts.write(m, t, t.write, entry.key, entry.value)
			}
		}
		t.write++
	}
	if t.read == t.used {
		t.set(m, indexSlot, t.next)
		t.used, t.mask = t.write, t.nextMask
		t.dropRebuild()
		for m != nil && t.canDropPage(t.used+t.used/2) {
			t.dropPage(m)
		}
	}
}

// warm touches the cells that some entries of one page will be linked in. Nothing waits for these
// loads, so the processor overlaps their cache misses.
func (t *table) warm(x index, from, to uint32) {
	var cells uint32
	for _, meta := range unsafe.Slice(t.meta(from), to-from) {
		i := uint32(meta.hash) & x.mask
		if meta.state&isLive == 0 {
			i = 0 // unlike skipping it, this needs no branch
		}
		cells |= *x.cell(i)
	}
	runtime.KeepAlive(cells)
}

func (t *table) dropRebuild() { t.next, t.nextMask, t.ready, t.write, t.read = gccore.Nil, 0, 0, 0, 0 }

// set stores in a slot of the table. A nil mutator means that no barrier is needed; see slide.
func (t *table) set(m *gccore.Mutator, slot int, o gccore.Ref) {
	if m == nil {
		t.ref().Init(slot, o)
	} else {
		m.Store(t.ref(), slot, o)
	}
}

// compact drops all tombstones at once, and lets go of the room that the rest do not need.
func (ts *Tables) compact(m *gccore.Mutator, t *table) {
	if t.live == 0 {
		t.empty()
	} else {
		ts.slideInPlace(m, t, min(t.mask+1, cellsFor(t.live)))
	}
}

// slideInPlace is a whole rebuild that allocates nothing. It reuses the first cells of the index.
func (ts *Tables) slideInPlace(m *gccore.Mutator, t *table, cells uint32) {
	t.dropRebuild()
	next := t.index
	if t.mask >= pageCells {
		clear(raw.Slice[gccore.Ref](raw.Addr(next).Slot(0), next.Len())[max(1, cells/pageCells):])
		if cells <= pageCells {
			next = next.Get(0)
		}
	}
	for i := uint32(0); next != gccore.Nil && i < cells; i += pageCells {
		clear(raw.Slice[uint32](raw.AddrOf(index{next, cells - 1}.cell(i)), int(min(cells, pageCells))))
	}
	t.next, t.nextMask = next, cells-1 // with no barrier, since the slide ends before any pause
	ts.slide(m, t, t.used)
	t.limit = min(t.limit, t.used)
}

// canDropPage reports whether the table has several pages, and so many entries do not need the last.
func (t *table) canDropPage(entries uint32) bool {
	return t.capacity > PageEntries && t.capacity-PageEntries >= entries
}

// dropPage lets go of the last page, to which no object then refers.
func (t *table) dropPage(m *gccore.Mutator) Page {
	t.capacity -= PageEntries
	last := child(t.pages, t.capacity/PageEntries)
	page := Page(*last)
	page.disown()
	if *last = gccore.Nil; t.capacity == PageEntries {
		t.set(m, pagesSlot, t.pages.Get(0))
	}
	return page
}

func (t *table) empty() {
	t.disownPages()
	t.dropRebuild()
	t.pages, t.index = gccore.Nil, gccore.Nil
	t.live, t.had, t.used, t.limit, t.capacity, t.first, t.mask = 0, 0, 0, 0, 0, 0, 0
}

// addPage doubles a table's only page, or adds one of the full size. It may collect.
func (ts *Tables) addPage(m *gccore.Mutator, root gccore.Local) error {
	t := rooted(root)
	capacity, custodian, pages := t.capacity, t.custodian, int(t.capacity/PageEntries)
	directory := m.Root(gccore.Nil)
	if pages == 1 || pages > 1 && pages == t.pages.Len() {
		larger, err := m.AllocSized(ts.directories, 2*pages, 0)
		if err != nil {
			return err
		}
		directory.Set(larger)
	}
	room := min(max(2*capacity, scanEntries), PageEntries)
	page, err := ts.newPage(m, custodian, room)
	if t = rooted(root); err != nil || t.capacity != capacity || t.custodian != custodian {
		return err
	}
	if pages == 0 {
		if old := Page(t.pages); capacity > 0 {
			old.moveTo(page, capacity, room)
		}
		t.capacity = room
		m.Store(root.Get(), pagesSlot, gccore.Ref(page))
		t.own(m, page)
		ts.rewrite(m, t)
		return nil
	}
	if larger := directory.Get(); larger != gccore.Nil {
		for i := range pages {
			m.Store(larger, i, gccore.Ref(t.page(uint32(i)*PageEntries)))
		}
		if pages > 1 { // a marking may keep the old directory for longer than its pages
			m.FillSlots(t.pages, 0, pages, 0)
		}
		m.Store(root.Get(), pagesSlot, larger)
	}
	t.capacity += room
	m.Store(t.pages, pages, gccore.Ref(page))
	t.own(m, page)
	return nil
}

// newPage may collect.
func (ts *Tables) newPage(m *gccore.Mutator, custodian, room uint32) (Page, error) {
	if custodian != 0 {
		return ts.newUntracedPage(m, ts.custodians[custodian-1], int(room))
	}
	page, err := m.AllocSized(ts.pages, 1+2*int(room), pairBytes*int(room))
	return Page(page), err
}

// moveTo copies the entries of a page that its table is letting go of.
func (p Page) moveTo(to Page, room, toRoom uint32) {
	copy(raw.Slice[pair](raw.AddrOf(to.pair(0)), int(room)), raw.Slice[pair](raw.AddrOf(p.pair(0)), int(room)))
	copy(raw.Slice[entryMeta](raw.AddrOf(to.meta(toRoom, 0)), int(room)), raw.Slice[entryMeta](raw.AddrOf(p.meta(room, 0)), int(room)))
	p.disown()
}

// rewrite is the barrier for all entries, after they were copied to new pages.
func (ts *Tables) rewrite(m *gccore.Mutator, t *table) {
	for n := range t.used {
		ts.write(m, t, n, t.pair(n).key, t.pair(n).value)
	}
}
