package gccore

import (
	"errors"
	"fmt"
	"maps"
)

// Pin keeps o alive and in place until the matching [Mutator.Unpin], so that its
// Ref and its payload slice stay valid. Pins nest.
func (m *Mutator) Pin(o Ref) error {
	if o == Nil {
		return errors.New("gccore: cannot pin Nil")
	}
	h := m.heap
	return m.addHandle(o, func() {
		if h.pins == nil {
			h.pins = map[Ref]int{}
		}
		h.pins[o]++
		h.mostPins = max(h.mostPins, len(h.pins))
	})
}

// Unpin undoes one Pin, which may have been another mutator's. It panics if o is
// not pinned, unless the heap is closed.
func (m *Mutator) Unpin(o Ref) {
	h := m.heap
	_ = h.locked(func() error {
		switch h.pins[o] {
		case 0:
			panic(fmt.Errorf("gccore: Unpin of %#x, which is not pinned", o))
		case 1:
			delete(h.pins, o)
			h.shrinkPins()
		default:
			h.pins[o]--
		}
		h.account()
		return nil
	})
}

// shrinkPins replaces a map that is mostly empty, since Go never shrinks one and
// each collection reads all of it.
func (h *Heap) shrinkPins() {
	if h.mostPins > 256 && h.mostPins > 4*len(h.pins) {
		h.pins, h.mostPins = maps.Collect(maps.All(h.pins)), len(h.pins)
	}
}

// addHandle runs add under the heap's lock, if r may have a handle.
func (m *Mutator) addHandle(r Ref, add func()) error {
	h := m.heap
	if err := m.usable(); err != nil {
		return err
	}
	if r != Nil && !h.Contains(r) {
		return fmt.Errorf("gccore: %#x is not an object of this heap", r)
	}
	return h.locked(func() error {
		err := h.admitHandle()
		if err == nil {
			add()
			h.account()
		}
		return err
	})
}
