package gccore

import (
	"fmt"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
)

// Store writes a reference to slot i of o.
func (m *Mutator) Store(o Ref, i int, v Ref) { m.StoreWord(o, i, Word(v)) }

// StoreWord is [Mutator.Store] for layouts with an [Encoding].
func (m *Mutator) StoreWord(o Ref, i int, w Word) {
	o.InitWord(i, w)
	if raw.Addr(o).Header()&raw.Watched != 0 {
		m.remember(raw.Addr(o), i, 1)
	}
}

// Touch is the write barrier for a whole object. Call it on storing a Ref in
// any place that o's Scan callback reads, other than through Store, with no call
// that may collect between the two.
func (m *Mutator) Touch(o Ref) {
	if raw.Addr(o).Header()&raw.Watched != 0 {
		m.rememberObject(raw.Addr(o))
	}
}

// CopySlots copies n slots from src, starting at slot from, to dst, starting at
// slot to. The ranges may overlap. The objects must share an [Encoding].
func (m *Mutator) CopySlots(dst Ref, to int, src Ref, from, n int) {
	d, s := raw.Addr(dst), raw.Addr(src)
	if min(to, from, n) < 0 || n > d.Slots()-to || n > s.Slots()-from {
		panic(fmt.Errorf("gccore: cannot copy %d slots from slot %d of %d to slot %d of %d", n, from, s.Slots(), to, d.Slots()))
	}
	if layouts := *m.heap.layouts.Load(); layouts.Of(d).Encoding != layouts.Of(s).Encoding {
		panic(fmt.Errorf("gccore: cannot copy slots from %q to %q, whose encodings differ", layouts.Of(s).Name, layouts.Of(d).Name))
	}
	copy(raw.Slice[Word](d.Slot(to), n), raw.Slice[Word](s.Slot(from), n))
	if d.Header()&raw.Watched != 0 {
		m.remember(d, to, n)
	}
}

// remember notes that n slots of a watched object were written. A large object
// stays watched and has single slots remembered, so that a store to it does not
// cost a scan of all of it.
func (m *Mutator) remember(o raw.Addr, first, n int) {
	if !m.heap.plan.Remembers() {
		return
	}
	if o.Header()&(raw.Large|raw.Callback) != raw.Large || n > o.Slots()/8 {
		m.rememberObject(o)
		return
	}
	info := m.heap.layouts.Load().Of(o)
	for i := first; i < first+n; i++ {
		child := raw.Addr(info.Encoding.Unbox(Word(o.Slot(i).Load())))
		slot := space.LargeSlot{Object: o, Index: i}
		if child != 0 && child.Header()&raw.StateBits == raw.Young && slot.Remember() {
			m.journal.slots = append(m.journal.slots, slot)
		}
	}
}

func (m *Mutator) rememberObject(o raw.Addr) {
	if o.TakeFlag(raw.Watched) {
		m.journal.objects = append(m.journal.objects, o)
	}
}
