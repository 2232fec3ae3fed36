package gccore

import (
	"fmt"
	"unsafe"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Store writes a reference to slot i of o.
func (m *Mutator) Store(o Ref, i int, v Ref) { m.store(o, i, Word(v), (*Mutator).storeSlow) }

// StoreWord is [Mutator.Store] for layouts with an [Encoding].
func (m *Mutator) StoreWord(o Ref, i int, w Word) { m.store(o, i, w, (*Mutator).storeSlow) }

//go:nocheckptr
func (m *Mutator) store(o Ref, i int, w Word, slow func(*Mutator, Ref, int, Word)) {
	if h := raw.Addr(o).Header(); uint(i) < uint(h>>48) &&
		(h&raw.Watched == 0 || *(*block.Owner)(unsafe.Add(nil, o&^(block.ChunkSize-1))) == m.exempt) {
		*(*Word)(unsafe.Add(nil, int(o)+raw.WordSize+i*raw.WordSize)) = w
	} else {
		slow(m, o, i, w)
	}
}

// exemption returns the owner of the heap's objects while no store to them needs the barrier, and
// otherwise zero. An owner, and not a flag, so that another heap's object still meets the check.
func (h *Heap) exemption() block.Owner {
	if h.birth != 0 && !h.marking { // nothing is young
		return h.pool.Owner()
	}
	return 0
}

// storeSlow has the write barrier, and the bounds check of the longest objects.
func (m *Mutator) storeSlow(holder Ref, i int, w Word) {
	h, o := m.heap, raw.Addr(holder)
	header := o.Header()
	if block.OwnerOf(o) != m.owner && !header.Stale() {
		panic(foreignError(o))
	}
	if holder.InitWord(i, w); m.exempt != 0 {
		return
	}
	switch header&(raw.Watched|raw.Wide|raw.Callback) ^ raw.Watched {
	case raw.Wide:
		if cards := o.Cards(); !cards.Has(i) && h.matters(h.child(header, w)) {
			cards.Add(i)
			m.list(o)
		}
	case 0:
		if h.matters(h.child(header, w)) {
			m.rememberObject(o)
		}
	case raw.Callback, raw.Callback | raw.Wide: // only the callback knows what w is
		m.rememberObject(o)
	}
}

func (h *Heap) child(holder raw.Header, w Word) raw.Addr {
	return raw.Addr((*h.layouts.Load())[holder.Layout()].Encoding.Unbox(w))
}

// matters reports whether a collection has to hear of a new edge to child.
func (h *Heap) matters(child raw.Addr) bool {
	return child != 0 && (h.birth == 0 && child.Header()&raw.Old == 0 || h.marking && !block.Marked(child))
}

func (m *Mutator) checkOwner(o raw.Addr) {
	if block.OwnerOf(o) != m.owner {
		panic(foreignError(o))
	}
}

type foreignError raw.Addr

func (e foreignError) Error() string {
	return fmt.Sprintf("gccore: %#x is not an object of this heap: it is another heap's, or stale", uintptr(e))
}

// Touch is the write barrier for a whole object. Call it on storing a Ref in
// any place that o's Scan callback reads, other than through Store, with no call
// that may collect between the two.
func (m *Mutator) Touch(o Ref) {
	if raw.Addr(o).Header()&raw.Watched != 0 {
		m.touch(o)
	}
}

func (m *Mutator) touch(o Ref) {
	m.checkOwner(raw.Addr(o))
	m.rememberObject(raw.Addr(o))
}

// CopySlots copies n slots from src, starting at slot from, to dst, starting at
// slot to. The ranges may overlap. The objects must share an [Encoding].
func (m *Mutator) CopySlots(dst Ref, to int, src Ref, from, n int) {
	d, s := raw.Addr(dst), raw.Addr(src)
	if min(to, from, n) < 0 || n > d.Slots()-to || n > s.Slots()-from {
		panic(fmt.Errorf("gccore: cannot copy %d slots from slot %d of %d to slot %d of %d", n, from, s.Slots(), to, d.Slots()))
	}
	m.checkOwner(d)
	m.checkOwner(s)
	layouts := *m.heap.layouts.Load()
	if layouts.Of(d).Encoding != layouts.Of(s).Encoding {
		panic(fmt.Errorf("gccore: cannot copy slots from %q to %q, whose encodings differ", layouts.Of(s).Name, layouts.Of(d).Name))
	}
	copy(raw.Slice[Word](d.Slot(to), n), raw.Slice[Word](s.Slot(from), n))
	m.wroteSlots(d, to, n)
}

// FillSlots writes w to n slots of o, starting at slot first.
func (m *Mutator) FillSlots(o Ref, first, n int, w Word) {
	a := raw.Addr(o)
	if min(first, n) < 0 || n > a.Slots()-first {
		panic(fmt.Errorf("gccore: cannot fill %d slots from slot %d of %d", n, first, a.Slots()))
	}
	m.checkOwner(a)
	words := raw.Slice[Word](a.Slot(first), n)
	for i := range words {
		words[i] = w
	}
	if header := a.Header(); header&raw.Callback != 0 || m.heap.matters(m.heap.child(header, w)) {
		m.wroteSlots(a, first, n)
	}
}

// wroteSlots is the write barrier for n slots of o.
func (m *Mutator) wroteSlots(o raw.Addr, first, n int) {
	switch header := o.Header(); {
	case header&raw.Watched == 0:
	case header&(raw.Wide|raw.Callback) != raw.Wide || n > o.Slots()/8:
		m.rememberObject(o)
	default:
		cards, encoding := o.Cards(), m.heap.layouts.Load().Of(o).Encoding
		for i, w := range raw.Slice[Word](o.Slot(first), n) {
			if m.heap.matters(raw.Addr(encoding.Unbox(w))) {
				cards.Add(first + i)
				m.list(o)
			}
		}
	}
}

// The remembered set holds each object once. A small object is in it if it is not
// watched. A wide one stays watched while only its cards are set, so that a store to
// it does not cost a scan of all of it, and has a flag of its own.

func (m *Mutator) rememberObject(o raw.Addr) {
	switch {
	case !o.TakeFlag(raw.Watched):
	case o.Header()&raw.Wide != 0:
		m.list(o)
	default:
		m.remember(o)
	}
}

func (m *Mutator) list(wide raw.Addr) {
	if wide.Header()&raw.Listed == 0 && wide.SetFlag(raw.Listed) {
		m.remember(wide)
	}
}

// A mutator takes the set's lock once for this many objects.
const rememberedBatch = 128

func (m *Mutator) remember(o raw.Addr) {
	if m.remembered = append(m.remembered, o); len(m.remembered) == rememberedBatch {
		m.flushRemembered()
	}
}

func (m *Mutator) flushRemembered() {
	h := m.heap
	h.remembered.Put(m.remembered)
	if m.remembered = m.remembered[:0]; h.remembered.Len() > h.pace.Remembered() {
		h.pool.Hasten()
	}
}
