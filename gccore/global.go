package gccore

import (
	"errors"
	"unsafe"

	"example.com/weft.git/gccore/internal/agelist"
)

// A Global is a root that lasts until it is released. Any running mutator of its
// heap may use it, with the synchronisation that a Go variable would need.
type Global struct {
	word     Word
	encoding Encoding
	heap     *Heap

	// Written under the heap's lock. Only Set and a collection change young.
	index    int
	young    bool // it was made or set since the last promotion
	released bool
}

var globalSize = int(unsafe.Sizeof(Global{})) + agelist.EntrySize[*Global]()

func placeGlobal(g **Global, index int, young bool) {
	if (*g).index = index; (*g).young != young {
		(*g).young = young
	}
}

// NewGlobal makes a root that holds r, which may be Nil. It cannot collect, so an
// [ErrOutOfMemory] may go away after [Mutator.Collect].
func (m *Mutator) NewGlobal(r Ref) (*Global, error) { return m.newGlobal(Encoding{}, Word(r), r) }

func (m *Mutator) newGlobal(e Encoding, w Word, r Ref) (g *Global, err error) {
	h := m.heap
	err = m.addHandle(r, func() error {
		err := h.admit("Global", globalSize)
		if err == nil {
			g = &Global{word: w, encoding: e, heap: h}
			h.globals.Add(g)
		}
		return err
	})
	return g, err
}

// Get returns where the object now is, or Nil after Release.
func (g *Global) Get() Ref { return Ref(g.word) }

// Set makes the root hold another object. It panics after Release.
func (g *Global) Set(r Ref) {
	if h := g.heap; !g.young {
		h.mu.Lock()
		defer h.mu.Unlock()
		if g.released {
			panic("gccore: Set on a released Global")
		}
		h.globals.Rejuvenate(g.index)
	}
	g.word = Word(r)
}

// Release drops the root. It needs no mutator, and may be repeated.
func (g *Global) Release() {
	h := g.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if !g.released {
		h.globals.Remove(g.index)
		g.forget()
		h.pool.Uncharge(globalSize)
	}
}

func (g *Global) forget() { g.word, g.young, g.released = 0, false, true }

// A WordGlobal is a [Global] for a word that may be tagged, or no reference at all.
type WordGlobal Global

// NewWordGlobal is [Mutator.NewGlobal] for a word, and keeps alive what that refers to under e.
func (m *Mutator) NewWordGlobal(e Encoding, w Word) (*WordGlobal, error) {
	if problem := encodingProblem(e); problem != "" {
		return nil, errors.New("gccore: " + problem)
	}
	g, err := m.newGlobal(e, w, e.Unbox(w))
	return (*WordGlobal)(g), err
}

// Get returns the word, with the address that its object now has, or zero after Release.
func (g *WordGlobal) Get() Word { return g.word }

// Set makes the root hold another word. It panics after Release.
func (g *WordGlobal) Set(w Word) { (*Global)(g).Set(Ref(w)) }

// Release is [Global.Release].
func (g *WordGlobal) Release() { (*Global)(g).Release() }
