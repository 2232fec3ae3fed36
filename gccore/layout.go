package gccore

import (
	"fmt"

	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
)

// A ScanFunc names the children of something to the collector, by calling visit
// with each. Visit takes Nil too, and returns where the child now is.
//
// It runs while the world is stopped, on any goroutine and beside other
// ScanFuncs, and may also run for an object that is no longer reachable. It must
// not call the heap or a mutator. If it panics, the heap closes.
type ScanFunc[T any] = func(holder T, visit func(Ref) Ref)

// A LayoutSpec describes a kind of object.
type LayoutSpec struct {
	Name string // for errors and profiles

	// The number of slots and of payload bytes that [Mutator.Alloc] gives.
	// [Mutator.AllocSized] picks them for each object instead.
	Slots, Bytes int

	// Encoding says which slots hold references. The zero value means all.
	Encoding Encoding

	// Scan, if set, finds the children in place of Encoding. It must store what
	// visit returns, and cope with an object that is still all zeros.
	Scan ScanFunc[Ref]

	// Pinning says that Scan cannot store new addresses. The children then stay
	// where they are, for the price of a slower allocation and a second scan.
	Pinning bool
}

// A Layout is a kind of object on one heap.
type Layout struct {
	header raw.Header // of a new object; a pause may change its age
	bump   uintptr    // the object's size, or noBump
	plain  bool       // a pointer bump is all that allocation needs

	id           object.LayoutID
	slots, bytes int
	pinning      bool
	heap         *Heap
}

const (
	// noBump is a size that fits no buffer, and so forces the slow path.
	noBump = 1 << 62
	// maxCount keeps every size far from overflow. No address space holds more.
	maxCount = 1 << 44
)

// Define adds a layout. A heap can have 65,535.
func (h *Heap) Define(spec LayoutSpec) (*Layout, error) { return h.define(spec, nil) }

func (h *Heap) define(spec LayoutSpec, charge func(Ref) int) (*Layout, error) {
	if problem := spec.problem(); problem != "" {
		return nil, fmt.Errorf("gccore: layout %q: %s", spec.Name, problem)
	}
	l := &Layout{bump: noBump, slots: spec.Slots, bytes: spec.Bytes, pinning: spec.Pinning, heap: h}
	l.plain = !spec.Pinning && !h.options.Debug.watchesAllocation()
	if size := raw.ObjectSize(l.slots, l.bytes); l.plain && size <= raw.MaxSmall {
		l.bump = uintptr(size)
	}
	err := h.locked(func() error {
		table := *h.layouts.Load()
		if len(table) > raw.MaxLayout {
			return fmt.Errorf("gccore: layout %q: the heap already has %d layouts", spec.Name, raw.MaxLayout)
		}
		l.id, h.defined = object.LayoutID(len(table)), append(h.defined, l)
		l.header = raw.NewHeader(uint16(l.id)).Sized(l.slots, l.bytes) | h.birth
		if spec.Scan != nil || charge != nil {
			l.header |= raw.Callback
		}
		table = append(table, layout.Info{Encoding: spec.Encoding, Scan: spec.Scan, Charge: charge, Pinning: spec.Pinning, Name: spec.Name})
		h.layouts.Store(&table)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (s LayoutSpec) problem() string {
	switch {
	case uint(s.Slots) > maxCount || uint(s.Bytes) > maxCount:
		return fmt.Sprintf("no object can have %d slots and %d bytes", s.Slots, s.Bytes)
	case s.Pinning && s.Scan == nil:
		return "Pinning needs a Scan callback"
	}
	return encodingProblem(s.Encoding)
}

func encodingProblem(e Encoding) string {
	switch {
	case e.Mask&raw.AddrBits != 0:
		return fmt.Sprintf("the encoding's mask %#x covers address bits; tags go in bits 0 to 2 and 48 to 63", e.Mask)
	case e.Tag&^e.Mask != 0:
		return fmt.Sprintf("the encoding's tag %#x has bits outside its mask %#x", e.Tag, e.Mask)
	}
	return ""
}

// ID returns what [object.Ref.Layout] gives for objects of this layout. IDs count
// up from 1 in the order of definition.
func (l *Layout) ID() object.LayoutID { return l.id }

// setBirth says whether objects are born old from now on. It ends each collection, so it also sees
// whether a marking is going on. The world must be stopped.
func (h *Heap) setBirth(old bool) {
	const pretenured = raw.Old | raw.Watched
	if old != (h.birth == pretenured) {
		h.birth ^= pretenured
		for _, l := range h.defined {
			l.header ^= pretenured
		}
	}
	for _, m := range h.mutators.open {
		m.exempt = h.exemption()
	}
}

// isText reports whether an object is all payload, and of a length of its own.
func (l *Layout) isText(slots, bytes int) bool { return slots == 0 && bytes != l.bytes }

// Layout returns the layout with an ID, or nil if the heap has none.
func (h *Heap) Layout(id object.LayoutID) *Layout {
	h.mu.Lock()
	defer h.mu.Unlock()
	if id == 0 || int(id) > len(h.defined) {
		return nil
	}
	return h.defined[id-1]
}

// LayoutName returns the name of one of the heap's layouts.
func (h *Heap) LayoutName(id object.LayoutID) string { return (*h.layouts.Load())[id].Name }

// Hash returns an object's identity hash, which stays the same when it moves.
func Hash(o Ref) uint64 { return space.Hash(raw.Addr(o)) }
