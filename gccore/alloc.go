package gccore

import (
	"fmt"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
)

// TryAlloc is the inlined part of [Mutator.Alloc]. It never collects, so no Ref
// needs rooting around it. It returns Nil whenever more than a pointer bump is
// needed, which under some settings is always; call Alloc then.
func (m *Mutator) TryAlloc(l *Layout) Ref {
	b := &m.buffers.Small
	o := b.Next
	if uintptr(o)+l.bump > atomic.LoadUintptr(&b.Limit) || l.heap != m.heap {
		return Nil
	}
	b.Next += raw.Addr(l.bump)
	o.SetHeader(l.header)
	return Ref(o)
}

// Alloc returns a new object, with all slots and bytes zero. It may collect.
func (m *Mutator) Alloc(l *Layout) (Ref, error) {
	if o := m.TryAlloc(l); o != Nil {
		return o, nil
	}
	return m.AllocSized(l, l.slots, l.bytes)
}

// AllocSized is [Mutator.Alloc] with counts of slots and payload bytes in place
// of the layout's. It may collect.
func (m *Mutator) AllocSized(l *Layout, slots, bytes int) (Ref, error) {
	if size := raw.ObjectSize(slots, bytes); l.plain && l.heap == m.heap && uint(slots|bytes|size) < space.MaxSmall {
		var o raw.Addr
		if !l.isText(slots, bytes) {
			o = m.buffers.Small.Try(size)
		} else if m.usable() == nil {
			o = m.buffers.Apart.Try(size)
		}
		if o == 0 && m.usable() == nil {
			o = m.buffers.TryCell(size)
		}
		if o != 0 {
			o.SetHeader(l.header.Sized(slots, bytes))
			return Ref(o), nil
		}
	}
	return m.allocSlow(order{l, slots, bytes, false})
}

// AllocImmortal is [Mutator.AllocSized] for an object that never moves or dies,
// and so is a root. It may collect.
func (m *Mutator) AllocImmortal(l *Layout, slots, bytes int) (Ref, error) {
	return m.allocSlow(order{l, slots, bytes, true})
}

// An order is a request for one object.
type order struct {
	layout       *Layout
	slots, bytes int
	immortal     bool
}

func (m *Mutator) allocSlow(r order) (Ref, error) {
	h := m.heap
	switch {
	case r.layout.heap != h:
		return Nil, fmt.Errorf("gccore: layout %d was defined on another heap", r.layout.ID())
	case r.slots < 0 || r.bytes < 0:
		return Nil, fmt.Errorf("gccore: an object cannot have %d slots and %d bytes", r.slots, r.bytes)
	case r.slots > maxCount || r.bytes > maxCount:
		return Nil, fmt.Errorf("%w: no heap holds %d slots and %d bytes", ErrOutOfMemory, r.slots, r.bytes)
	}
	if h.options.Debug.Every > 0 {
		m.stress()
	}

	var o Ref
	p, err := m.obtain(raw.ObjectSize(r.slots, r.bytes), func() bool {
		o = m.place(r)
		return o != Nil
	})
	if p.collections == nil {
		return o, err
	}
	// Whoever is notified may collect, after which o is no longer new.
	defer m.Scope().Close()
	root := m.Root(o)
	p.notify()
	if o = root.Get(); o != Nil {
		m.Touch(o)
	}
	return o, err
}

// place returns the new object, or Nil if a collection must come first.
func (m *Mutator) place(r order) Ref {
	h, header := m.heap, r.layout.header
	var o raw.Addr
	size := raw.ObjectSize(r.slots, r.bytes)
	switch {
	case size > space.MaxSmall:
		o = h.plan.Large.Alloc(header, r.slots, r.bytes)
	case r.immortal:
		o = h.plan.Immortal.AllocShared(size)
	default:
		o = h.plan.Small.Alloc(&m.buffers, size, r.layout.isText(r.slots, r.bytes))
	}
	if o == 0 {
		return Nil
	}
	if size <= space.MaxSmall {
		o.SetHeader(header.Sized(r.slots, r.bytes))
	}
	if h.plan.Collects() {
		m.journal.enrol(o, r)
		if h.verifier != nil {
			h.verifier.Add(o)
		}
	}
	return Ref(o)
}

func (m *Mutator) stress() {
	if m.countdown--; m.countdown > 0 {
		return
	}
	m.countdown = m.heap.options.Debug.Every
	// The first tests the barrier, and the second moves old objects too. The
	// allocation that follows reports a closed heap.
	if m.heap.plan.Remembers() {
		_ = m.CollectNursery()
	}
	_ = m.Collect()
}
