package container

import (
	"errors"
	"unsafe"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Vectors makes the growable arrays of one heap. An index out of range is a panic.
type Vectors struct {
	vectors, arrays *gccore.Layout
	id              object.LayoutID
	encoding        gccore.Encoding
}

// A vector is the object that [Vectors.New] returns. The slots of its array that are not in use
// are zero.
type vector struct {
	header           raw.Header
	array            gccore.Ref // Nil while the capacity is zero
	length, capacity int
}

// NewVectors defines vectors of words on a heap.
func NewVectors(heap *gccore.Heap, e gccore.Encoding) (*Vectors, error) {
	d := definer{heap: heap}
	vs := &Vectors{
		vectors:  d.define(gccore.LayoutSpec{Name: "vector", Slots: 1, Bytes: 2 * raw.WordSize}),
		arrays:   d.define(gccore.LayoutSpec{Name: "vector array", Encoding: e}),
		encoding: e,
	}
	if d.err != nil {
		return nil, d.err
	}
	vs.id = vs.vectors.ID()
	return vs, nil
}

// ID returns what [object.Ref.Layout] gives for a vector.
func (vs *Vectors) ID() object.LayoutID { return vs.id }

// New returns an empty vector. It may collect.
func (vs *Vectors) New(m *gccore.Mutator) (gccore.Ref, error) { return m.Alloc(vs.vectors) }

//go:nocheckptr
func (vs *Vectors) open(v gccore.Ref) *vector {
	if v.Layout() != vs.id {
		panic(typeError{v, "vector"})
	}
	return (*vector)(unsafe.Add(nil, v))
}

// Len returns the number of elements.
func (vs *Vectors) Len(v gccore.Ref) int { return vs.open(v).length }

// At returns element i.
//
//go:nocheckptr
func (vs *Vectors) At(v gccore.Ref, i int) gccore.Word {
	s := vs.open(v)
	if uint(i) >= uint(s.length) {
		panic(indexError{i, s.length})
	}
	return *(*gccore.Word)(unsafe.Add(nil, int(s.array)+raw.WordSize+i*raw.WordSize))
}

// The fast paths take their slow paths as parameters, as gccore's do, and spell out what they
// would call. TestContainersInlineInAnotherModule holds them to the inliner's budget. They read headers,
// which another mutator may flag meanwhile, so the race detector is kept out.

// Set replaces element i.
func (vs *Vectors) Set(m *gccore.Mutator, v gccore.Ref, i int, w gccore.Word) {
	vs.set(m, v, i, w, (*Vectors).setSlow)
}

//go:norace
//go:nocheckptr
func (vs *Vectors) set(m *gccore.Mutator, v gccore.Ref, i int, w gccore.Word, slow func(*Vectors, *gccore.Mutator, gccore.Ref, int, gccore.Word)) {
	if s := (*vector)(unsafe.Add(nil, v)); object.LayoutID(s.header>>16) == vs.id && uint(i) < uint(s.length) &&
		*(*raw.Header)(unsafe.Add(nil, s.array))&raw.Watched == 0 {
		*(*gccore.Word)(unsafe.Add(nil, int(s.array)+raw.WordSize+i*raw.WordSize)) = w
	} else {
		slow(vs, m, v, i, w)
	}
}

func (vs *Vectors) setSlow(m *gccore.Mutator, v gccore.Ref, i int, w gccore.Word) {
	vs.At(v, i)
	vs.store(m, vs.open(v), i, w)
}

// store writes an element that there is room for. Only a reference needs the barrier.
func (vs *Vectors) store(m *gccore.Mutator, s *vector, i int, w gccore.Word) {
	if vs.encoding.Unbox(w) != gccore.Nil {
		m.StoreWord(s.array, i, w)
	} else {
		s.array.InitWord(i, w)
	}
}

// Push adds an element at the end. It may collect.
func (vs *Vectors) Push(m *gccore.Mutator, v gccore.Ref, w gccore.Word) error {
	return vs.push(m, v, w, (*Vectors).pushSlow)
}

//go:norace
//go:nocheckptr
func (vs *Vectors) push(m *gccore.Mutator, v gccore.Ref, w gccore.Word, slow func(*Vectors, *gccore.Mutator, gccore.Ref, gccore.Word) error) (_ error) {
	if s := (*vector)(unsafe.Add(nil, v)); object.LayoutID(s.header>>16) == vs.id && s.length < s.capacity &&
		*(*raw.Header)(unsafe.Add(nil, s.array))&raw.Watched == 0 {
		s.length++
		*(*gccore.Word)(unsafe.Add(nil, int(s.array)+s.length*raw.WordSize)) = w
		return
	}
	return slow(vs, m, v, w)
}

func (vs *Vectors) pushSlow(m *gccore.Mutator, v gccore.Ref, w gccore.Word) error {
	return vs.Insert(m, v, vs.Len(v), w)
}

// Pop removes the last element, and returns it.
//
//go:nocheckptr
func (vs *Vectors) Pop(v gccore.Ref) (w gccore.Word) {
	s := vs.open(v)
	if s.length == 0 {
		panic(indexError{-1, 0})
	}
	last := (*gccore.Word)(unsafe.Add(nil, int(s.array)+s.length*raw.WordSize))
	w, *last = *last, 0
	s.length--
	return w
}

// Insert adds an element before element i, or at the end if i is the length. It may collect.
func (vs *Vectors) Insert(m *gccore.Mutator, v gccore.Ref, i int, w gccore.Word) error {
	for {
		s := vs.open(v)
		if uint(i) > uint(s.length) {
			panic(indexError{i, s.length})
		}
		if s.length < s.capacity {
			if i < s.length {
				m.CopySlots(s.array, i+1, s.array, i, s.length-i)
			}
			s.length++
			vs.store(m, s, i, w)
			return nil
		}
		var err error
		if v, w, err = vs.reserve(m, v, w, s.capacity, s.length+1); err != nil {
			return err
		}
	}
}

// Remove removes element i and returns it. Those after it move down.
func (vs *Vectors) Remove(m *gccore.Mutator, v gccore.Ref, i int) gccore.Word {
	w, s := vs.At(v, i), vs.open(v)
	m.CopySlots(s.array, i, s.array, i+1, s.length-i-1)
	vs.Pop(v)
	return w
}

// Resize sets the length. New elements are fill. A vector that is left with far more room
// than it needs gives that back. It may collect.
func (vs *Vectors) Resize(m *gccore.Mutator, v gccore.Ref, length int, fill gccore.Word) error {
	s := vs.open(v)
	if length < 0 {
		panic(indexError{length, s.length})
	}
	for ; length > s.capacity; s = vs.open(v) {
		var err error
		if v, fill, err = vs.reserve(m, v, fill, s.capacity, length); err != nil {
			return err
		}
	}
	for ; s.length < length; s.length++ {
		vs.store(m, s, s.length, fill)
	}
	for s.length > length {
		vs.Pop(v)
	}
	if s.capacity > 4*max(length, minElements) {
		// Without the memory for a smaller array, this one will do.
		if _, _, err := vs.reserve(m, v, 0, length, length); !errors.Is(err, gccore.ErrOutOfMemory) {
			return err
		}
	}
	return nil
}

const minElements = 8

// reserve gives v a new array, of the length that enlarge picks for size and least. It may
// collect, and returns v and w as they now are.
func (vs *Vectors) reserve(m *gccore.Mutator, v gccore.Ref, w gccore.Word, size, least int) (gccore.Ref, gccore.Word, error) {
	if !m.Heap().Owns(v) {
		return v, w, errOtherHeap
	}
	defer m.Scope().Close()
	root, word := m.Root(v), m.RootWord(vs.encoding, w)
	array, err := enlarge(size, max(least, minElements), func(n int) (gccore.Ref, error) { return m.AllocSized(vs.arrays, n, 0) })
	// A collection's callback may have added elements.
	if s := vs.open(root.Get()); err == nil && s.length <= array.Len() {
		if s.length > 0 {
			m.CopySlots(array, 0, s.array, 0, s.length)
		}
		s.capacity = array.Len()
		m.Store(root.Get(), 0, array)
	}
	return root.Get(), word.Get(), err
}

// enlarge allocates twice size, and no less than least. Near the limit an eighth more has to do,
// which still keeps growth linear. It may collect.
func enlarge(size, least int, alloc func(n int) (gccore.Ref, error)) (gccore.Ref, error) {
	o, err := alloc(max(2*size, least))
	if err != nil && 2*size > least && errors.Is(err, gccore.ErrOutOfMemory) {
		return alloc(max(size+size/8, least))
	}
	return o, err
}
