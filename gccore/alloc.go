package gccore

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
)

// The fast paths take their slow paths as parameters, since the inliner charges a third
// as much for calling one of those. TestFastPathsInlineInAnotherModule holds them to it.

// Alloc returns a new object, with all slots and bytes zero. It may collect.
func (m *Mutator) Alloc(l *Layout) (Ref, error) { return m.bump(l, (*Mutator).allocUsual) }

// TryAlloc is the part of [Mutator.Alloc] that never collects, so no Ref needs rooting
// around it. It returns Nil whenever more than a pointer bump is needed, which under
// some settings is always; call Alloc then.
func (m *Mutator) TryAlloc(l *Layout) Ref {
	b := &m.buffers.Small // this repeats bump, since a call of that would not inline
	o := b.Next
	if uintptr(o)+l.bump > atomic.LoadUintptr(&b.Limit) || l.heap != m.heap {
		return Nil
	}
	b.Next = o + raw.Addr(l.bump)
	o.SetHeader(l.header)
	return Ref(o)
}

//go:nocheckptr
func (m *Mutator) bump(l *Layout, slow func(*Mutator, *Layout) (Ref, error)) (o Ref, err error) {
	if o = Ref(m.buffers.Small.Next); l.heap == m.heap && uintptr(o)+l.bump <= atomic.LoadUintptr(&m.buffers.Small.Limit) {
		m.buffers.Small.Next = raw.Addr(uintptr(o) + l.bump)
		*(*raw.Header)(unsafe.Add(nil, o)) = l.header
	} else {
		o, err = slow(m, l)
	}
	return
}

func (m *Mutator) allocUsual(l *Layout) (Ref, error) { return m.AllocSized(l, l.slots, l.bytes) }

// AllocSized is [Mutator.Alloc] with counts of slots and payload bytes in place
// of the layout's. It may collect.
func (m *Mutator) AllocSized(l *Layout, slots, bytes int) (Ref, error) {
	if o := m.trySized(l, slots, bytes, nil); o != Nil {
		return o, nil
	}
	return m.allocSlow(request{layout: l, slots: slots, bytes: bytes})
}

func (m *Mutator) trySized(l *Layout, slots, bytes int, payload []byte) Ref {
	size := raw.ObjectSize(slots, bytes)
	if !l.plain || l.heap != m.heap || uint(slots|bytes|size) >= raw.MaxSmall {
		return Nil
	}
	var o raw.Addr
	text, dirty := l.isText(slots, bytes), false
	if !text {
		o = m.buffers.Small.Try(size)
	}
	// Only Small is ever interrupted, so the other buffers need these checks.
	if o == 0 && m.usable() == nil && !m.heap.stopping.Load() {
		b := m.buffers.For(size, text)
		if o, dirty = b.Try(size), b.Dirty(); o == 0 {
			o, dirty = m.buffers.TryElsewhere(b, size)
			m.keepInterrupt()
		}
	}
	if o == 0 {
		return Nil
	}
	if dirty {
		zeroAround(o.Slot(0), o+raw.Addr(size), o.Slot(slots), len(payload))
	}
	if o.SetHeader(l.header.Sized(slots, bytes)); len(payload) > 0 {
		copy(raw.Slice[byte](o.Slot(slots), len(payload)), payload)
	}
	return Ref(o)
}

// zeroAround zeroes from start to end, except the whole words of n bytes at payload.
func zeroAround(start, end, payload raw.Addr, n int) {
	if n == 0 {
		start.Zero(int(end - start))
		return
	}
	start.Zero(int(payload - start))
	for pad := payload + raw.Addr(n&^(raw.WordSize-1)); pad < end; pad += raw.WordSize {
		pad.Store(0)
	}
}

// AllocBytes returns a new object whose payload is a copy of b, and whose slots are as
// many as the layout's. It saves zeroing the payload first. It may collect, and
// copies the right bytes even if b is in the payload of a reachable object.
func (m *Mutator) AllocBytes(l *Layout, b []byte) (Ref, error) {
	if o := m.trySized(l, l.slots, len(b), b); o != Nil {
		return o, nil
	}
	return m.allocSlow(request{layout: l, slots: l.slots, bytes: len(b), payload: b})
}

// AllocString is [Mutator.AllocBytes] for a string. It may collect.
func (m *Mutator) AllocString(l *Layout, s string) (Ref, error) {
	return m.AllocBytes(l, unsafe.Slice(unsafe.StringData(s), len(s)))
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
	payload      []byte // if not empty, what the object starts out with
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
	var o Ref
	try := func() bool {
		o = m.place(r)
		return o != Nil
	}
	news, err := m.obtain(r.extent(), try, func() { r.payload = h.detach(r.payload) })
	if o != Nil {
		h.enrol(o, r)
	}
	if news.empty() {
		return o, err
	}
	// Whoever is notified may collect, after which o is no longer new.
	defer m.Scope().Close()
	root := m.Root(o)
	if err := news.notify(); err != nil {
		return Nil, err
	}
	if o = root.Get(); o != Nil {
		m.Touch(o)
	}
	return o, err
}

// detach returns b, or a copy if a collection could move it. The largest objects never move, so
// the limit need not allow for copies of them.
func (h *Heap) detach(b []byte) []byte {
	if len(b) == 0 || len(b) > h.pool.MaxCompacted() || !h.pool.Contains(raw.AddrOf(&b[0])) {
		return b
	}
	h.pool.AddGoGarbage(len(b))
	return slices.Clone(b)
}

// place returns the new object, or Nil if a collection must come first.
func (m *Mutator) place(r request) Ref {
	size := r.extent()
	memory := m.heap.plan.Alloc(&m.buffers, plan.Request{
		Size: size, Immortal: r.immortal, Text: r.layout.isText(r.slots, r.bytes), Pretenured: m.heap.birth != 0,
	})
	if m.keepInterrupt(); memory.Start == 0 {
		return Nil
	}
	payload := memory.Start.Slot(r.slots)
	if r.wide() {
		payload += raw.WidePrefix
	}
	if memory.Dirty {
		zeroAround(memory.Start, memory.Start+raw.Addr(size), payload, len(r.payload))
	}
	if len(r.payload) > 0 {
		copy(raw.Slice[byte](payload, r.bytes), r.payload)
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
		h.addImmortal(o)
	}
	if r.layout.pinning {
		h.pinners.add(o)
	}
}

func (h *Heap) addImmortal(o Ref) {
	h.immortals.Add(o)
	h.pool.Reserve(refEntrySize)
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
