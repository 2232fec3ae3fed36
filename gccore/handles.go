package gccore

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"example.com/weft.git/gccore/internal/raw"
)

// A Global is a root that lasts until it is released. Any running mutator of its
// heap may use it, with the synchronisation that a Go variable would need.
type Global struct {
	ref  Ref
	heap *Heap

	// Written under the heap's lock.
	released bool
	fresh    bool // in globals.fresh
	listed   bool // in globals.listed
}

// globals keeps a nursery collection from visiting handles to old objects.
type globals struct {
	listed []*Global // those that have been through a collection
	fresh  []*Global // those made or set since the last one
}

// NewGlobal makes a root that holds r, which may be Nil.
func (m *Mutator) NewGlobal(r Ref) (*Global, error) {
	g := &Global{ref: r, heap: m.heap}
	if err := m.addHandle(r, g.freshen); err != nil {
		return nil, err
	}
	return g, nil
}

// Get returns where the object now is, or Nil after Release.
func (g *Global) Get() Ref { return g.ref }

// Set makes the root hold another object. It panics after Release.
func (g *Global) Set(r Ref) {
	if g.released {
		panic("gccore: Set on a released Global")
	}
	g.ref = r
	if !g.fresh {
		g.heap.mu.Lock()
		defer g.heap.mu.Unlock()
		g.freshen()
	}
}

// Release drops the root. It needs no mutator, and may be repeated.
func (g *Global) Release() {
	g.heap.mu.Lock()
	defer g.heap.mu.Unlock()
	g.release()
}

func (g *Global) release() { g.ref, g.released = Nil, true }

func (g *Global) freshen() {
	g.fresh = true
	g.heap.globals.fresh = append(g.heap.globals.fresh, g)
}

func (s *globals) releaseAll() {
	for _, g := range append(s.listed, s.fresh...) {
		g.release()
	}
}

func (s *globals) size() int {
	return (len(s.listed) + len(s.fresh)) * int(unsafe.Sizeof(Global{})+raw.WordSize)
}

// scan visits the handles that a collection has to.
func (s *globals) scan(nursery bool, visit func(Ref) Ref) {
	for _, g := range s.fresh {
		if nursery {
			g.ref = visit(g.ref)
		}
		if g.fresh = false; !g.listed && !g.released {
			g.listed = true
			s.listed = append(s.listed, g)
		}
	}
	clear(s.fresh)
	s.fresh = shrunk(s.fresh[:0])
	if nursery {
		return
	}
	s.listed = shrunk(slices.DeleteFunc(s.listed, func(g *Global) bool { return g.released }))
	for _, g := range s.listed {
		g.ref = visit(g.ref)
	}
}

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
		default:
			h.pins[o]--
		}
		h.account()
		return nil
	})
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
