package gccore

import (
	"fmt"
	"unsafe"

	"example.com/weft.git/gccore/internal/raw"
)

// Roots describes references that a runtime keeps in Go memory of its own. The
// heap reads them only during a collection, so they need no barrier. The rules
// for a [ScanFunc] hold for both callbacks.
type Roots struct {
	Name string // for errors

	// Stack, if set, returns words that the collector reads and updates in place,
	// such as the used part of a VM's stack. Encoding says which are references.
	// No word may be in two stacks.
	Stack    func() []Word
	Encoding Encoding

	// Scan, if set, names objects one by one, and stores what visit returns.
	Scan func(visit func(Ref) Ref)
	// Pinning says that Scan cannot store new addresses, so its objects stay put.
	Pinning bool

	words []Word // keeps what Stack returned alive while it is traced
	index int    // in the heap's sources
}

// Words views values of the runtime's own type as words, for [Roots.Stack] and
// [object.Encoding.VisitAll].
func Words[T ~uint64 | ~int64](values []T) []Word {
	return unsafe.Slice((*Word)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// rootsSize allows for the closures, and for the list of sources as it grows.
const rootsSize = 2 * int(unsafe.Sizeof(Roots{}))

// AddRoots registers roots until remove is called.
func (h *Heap) AddRoots(r Roots) (remove func(), err error) {
	problem := encodingProblem(r.Encoding)
	switch {
	case r.Stack == nil && r.Scan == nil:
		problem = "neither Stack nor Scan is set"
	case r.Pinning && r.Scan == nil:
		problem = "Pinning needs a Scan callback"
	}
	if problem != "" {
		return nil, fmt.Errorf("gccore: roots %q: %s", r.Name, problem)
	}
	err = h.locked(func() error {
		err := h.admit("set of roots", rootsSize)
		if err == nil {
			r.index, h.sources = len(h.sources), append(h.sources, &r)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if last := len(h.sources) - 1; r.index <= last && h.sources[r.index] == &r {
			h.sources[r.index], h.sources[last].index = h.sources[last], r.index
			h.sources[last], h.sources = nil, h.sources[:last]
			h.pool.Uncharge(rootsSize)
		}
	}, nil
}

// A rootVisitor is shown the roots: by a trace, a compaction or the verifier.
type rootVisitor interface {
	// Enter names the roots that follow.
	Enter(kind, name string)
	// RootSlots may update the words until the pause ends.
	RootSlots(words []Word, e Encoding)
	// Root returns where the object now is.
	Root(o Ref) Ref
}

// visitRoots is the one list of what a heap's roots are. It can pass over the handles
// that are known to hold old objects.
func (h *Heap) visitRoots(v rootVisitor, onlyYoung bool) {
	for _, m := range h.mutators.open {
		v.Enter("the scopes of mutator", m.name)
		m.visitLocals(v)
	}
	var root func(Ref) Ref
	h.eachSource(func(r *Roots) {
		defer h.faults.Survive()
		if r.Stack != nil {
			v.Enter("the stack", r.Name)
			r.words = r.Stack()
			v.RootSlots(r.words, r.Encoding)
		}
		if r.Scan != nil {
			if root == nil {
				root = v.Root
			}
			v.Enter("the roots", r.Name)
			r.Scan(root)
		}
	})
	v.Enter("the handles of type", "Global")
	h.globals.Each(onlyYoung, func(g **Global) { (*g).word = (*g).encoding.Visit((*g).word, v.Root) })
	v.Enter("the objects that are", "pinned")
	h.pins.list.Each(onlyYoung, func(p *pin) { v.Root(p.object) })
	v.Enter("the objects that are", "immortal")
	h.immortals.Each(onlyYoung, func(o *Ref) { v.Root(*o) })
}

// promoteRoots follows a collection whose survivors are old.
func (h *Heap) promoteRoots() {
	h.globals.Promote()
	h.pins.list.Promote()
	h.immortals.Promote()
}

func (h *Heap) eachSource(f func(*Roots)) {
	for _, r := range h.sources {
		f(r)
	}
	for _, m := range h.mutators.open {
		for _, r := range m.wrapping {
			f(r)
		}
	}
}

// pinAll pins every object that has a reference which cannot be updated,
// or at least with the young ones. It has to come before anything moves.
func (h *Heap) pinAll(onlyYoung bool, pinner interface{ Pin(raw.Addr) }) {
	h.pins.list.Each(onlyYoung, func(p *pin) { pinner.Pin(raw.Addr(p.object)) })
	var visit func(Ref) Ref // made on demand, since most collections have no need of it
	visitor := func() func(Ref) Ref {
		if visit == nil {
			visit = func(o Ref) Ref {
				if o != Nil {
					pinner.Pin(raw.Addr(o))
				}
				return o
			}
		}
		return visit
	}
	h.eachSource(func(r *Roots) {
		if r.Pinning {
			r.Scan(visitor())
		}
	})
	layouts := *h.layouts.Load()
	children := func(holder raw.Addr) {
		if info := layouts.Of(holder); info.Pinning {
			info.Scan(Ref(holder), visitor())
		}
	}
	h.pinners.list.Each(onlyYoung, func(o *Ref) { children(raw.Addr(*o)) })
	if onlyYoung && h.pinners.list.Old() > 0 {
		h.remembered.Each(children)
	}
}
