package gccore

import (
	"errors"
	"fmt"
	"maps"

	"example.com/weft.git/gccore/internal/agelist"
)

// pins counts how often each object is pinned.
type pins struct {
	list  agelist.List[pin]
	index map[Ref]int // into list
	most  int         // that the map has held
}

type pin struct {
	object Ref
	count  int
}

// pinSize allows for an entry of a map at its lowest load, and as much again for the
// tables that the map has outgrown.
var pinSize = agelist.EntrySize[pin]() + 2*40

func (s *pins) place(p *pin, index int, _ bool) { s.index[p.object] = index }

// Pin keeps o alive and in place until the matching [Mutator.Unpin], so that its
// Ref and its payload slice stay valid. Pins nest. It cannot collect, so an
// [ErrOutOfMemory] may go away after [Mutator.Collect].
func (m *Mutator) Pin(o Ref) error {
	if o == Nil {
		return errors.New("gccore: cannot pin Nil")
	}
	h := m.heap
	return m.addHandle(o, func() error {
		s := &h.pins
		if i, pinned := s.index[o]; pinned {
			s.list.At(i).count++
			return nil
		}
		if err := h.admit("pin", pinSize); err != nil {
			return err
		}
		if s.index == nil {
			s.index = map[Ref]int{}
		}
		s.list.Add(pin{o, 1})
		s.most = max(s.most, len(s.index))
		return nil
	})
}

// Unpin undoes one Pin, which may have been another mutator's. It panics if o is
// not pinned, unless the heap is closed.
func (m *Mutator) Unpin(o Ref) {
	h := m.heap
	_ = h.locked(func() error {
		s := &h.pins
		i, pinned := s.index[o]
		if !pinned {
			panic(fmt.Errorf("gccore: Unpin of %#x, which is not pinned", o))
		}
		p := s.list.At(i)
		if p.count--; p.count > 0 {
			return nil
		}
		s.list.Remove(i)
		delete(s.index, o)
		h.pool.Reserve(-pinSize)
		if s.most > 256 && s.most > 4*len(s.index) { // Go never shrinks a map
			old := s.most * pinSize
			s.index, s.most = maps.Collect(maps.All(s.index)), len(s.index)
			h.pool.AddGoGarbage(old)
		}
		h.settle()
		return nil
	})
}

// addHandle runs add under the heap's lock, if r may have a handle.
func (m *Mutator) addHandle(r Ref, add func() error) error {
	h := m.heap
	if err := m.usable(); err != nil {
		return err
	}
	if err := h.checkRef(r); err != nil {
		return err
	}
	return h.locked(add)
}
