package gccore

import (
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
	list  *[]*Global // nil once released
	index int
}

// globals keeps a nursery collection from visiting handles to old objects.
type globals struct {
	fresh   []*Global // made or set since the last collection
	settled []*Global
}

// NewGlobal makes a root that holds r, which may be Nil.
func (m *Mutator) NewGlobal(r Ref) (*Global, error) {
	g := &Global{ref: r, heap: m.heap}
	if err := m.addHandle(r, func() { g.moveTo(&m.heap.globals.fresh) }); err != nil {
		return nil, err
	}
	return g, nil
}

// Get returns where the object now is, or Nil after Release.
func (g *Global) Get() Ref { return g.ref }

// Set makes the root hold another object. It panics after Release.
func (g *Global) Set(r Ref) {
	if h := g.heap; g.list != &h.globals.fresh {
		h.mu.Lock()
		defer h.mu.Unlock()
		if g.list == nil {
			panic("gccore: Set on a released Global")
		}
		g.moveTo(&h.globals.fresh)
	}
	g.ref = r
}

// Release drops the root. It needs no mutator, and may be repeated.
func (g *Global) Release() {
	h := g.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	g.ref = Nil
	g.moveTo(nil)
	h.account()
}

func (g *Global) moveTo(list *[]*Global) {
	if from := g.list; from != nil {
		n := len(*from) - 1
		last := (*from)[n]
		(*from)[g.index], last.index = last, g.index
		(*from)[n] = nil
		*from = shrunk((*from)[:n])
	}
	if g.list = list; list != nil {
		g.index = len(*list)
		*list = append(*list, g)
	}
}

func (s *globals) all() []*Global { return slices.Concat(s.settled, s.fresh) }

func (s *globals) releaseAll() {
	for _, g := range s.all() {
		g.ref, g.list = Nil, nil
	}
}

func (s *globals) size() int {
	return (len(s.settled) + len(s.fresh)) * int(unsafe.Sizeof(Global{})+raw.WordSize)
}

// scan visits the handles that a collection has to.
func (s *globals) scan(nursery bool, visit func(Ref) Ref) {
	first := 0
	if nursery {
		first = len(s.settled)
	}
	for len(s.fresh) > 0 {
		s.fresh[len(s.fresh)-1].moveTo(&s.settled)
	}
	for _, g := range s.settled[first:] {
		g.ref = visit(g.ref)
	}
}
