package gccore

import (
	"fmt"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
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
	if size := raw.ObjectSize(slots, bytes); l.plain && l.heap == m.heap && uint(slots|bytes|size) < raw.MaxSmall {
		var o raw.Addr
		text := l.isText(slots, bytes)
		if !text {
			o = m.buffers.Small.Try(size)
		}
		// Only that first buffer is emptied when the mutator may not allocate.
		if o == 0 && m.usable() == nil {
			o = m.buffers.Try(size, text)
		}
		if o != 0 {
			o.SetHeader(l.header.Sized(slots, bytes))
			return Ref(o), nil
		}
	}
	return m.allocSlow(request{layout: l, slots: slots, bytes: bytes})
}

// AllocImmortal is [Mutator.AllocSized] for an object that never moves or dies,
// and so is a root. It may collect.
func (m *Mutator) AllocImmortal(l *Layout, slots, bytes int) (Ref, error) {
	return m.allocSlow(request{layout: l, slots: slots, bytes: bytes, immortal: true})
}

// A request asks for one object.
type request struct {
	layout       *Layout
	slots, bytes int
	immortal     bool
}

func (r request) wide() bool { return raw.ObjectSize(r.slots, r.bytes) > raw.MaxSmall }

func (r request) extent() int {
	if r.wide() {
		return raw.WideFootprint(r.slots, r.bytes)
	}
	return raw.ObjectSize(r.slots, r.bytes)
}

func (m *Mutator) allocSlow(r request) (Ref, error) {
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
	news, err := m.obtain(r.extent(), func() bool {
		o = m.place(r)
		return o != Nil
	})
	if o != Nil {
		h.enrol(o, r)
	}
	if news.empty() {
		return o, err
	}
	// Whoever is notified may collect, after which o is no longer new.
	defer m.Scope().Close()
	root := m.Root(o)
	news.notify()
	if o = root.Get(); o != Nil {
		m.Touch(o)
	}
	return o, err
}

// place returns the new object, or Nil if a collection must come first.
func (m *Mutator) place(r request) Ref {
	size := r.extent()
	memory := m.heap.plan.Alloc(&m.buffers, plan.Request{
		Size: size, Immortal: r.immortal, Text: r.layout.isText(r.slots, r.bytes), Tenured: m.heap.pace.Next.Tenure,
	})
	if memory.Start == 0 {
		return Nil
	}
	if memory.Dirty {
		memory.Start.Zero(size)
	}
	if r.wide() {
		return Ref(raw.NewWide(memory.Start, r.layout.header, r.slots, r.bytes))
	}
	memory.Start.Publish(r.layout.header.Sized(r.slots, r.bytes))
	return Ref(memory.Start)
}

// enrol adds a new object to the lists that it belongs in.
func (h *Heap) enrol(o Ref, r request) {
	if h.verifier != nil {
		h.verifier.Add(raw.Addr(o))
	}
	if !r.immortal && !r.layout.pinning {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.immortal {
		h.immortals.Add(o)
		h.pool.Reserve(refEntrySize)
	}
	if r.layout.pinning {
		h.pinners.add(o)
	}
}

func (m *Mutator) stress() {
	if m.countdown--; m.countdown > 0 {
		return
	}
	m.countdown = m.heap.options.Debug.Every
	// The first tests the barrier, and the second moves old objects too. The
	// allocation that follows reports a closed heap.
	if m.heap.plan.Traits().Generational {
		_ = m.CollectNursery()
	}
	_ = m.Collect()
}
