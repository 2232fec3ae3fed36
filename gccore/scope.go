package gccore

import (
	"math/bits"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/trace"
)

// A Scope bounds the life of [Local] roots. The usual form is
//
//	defer m.Scope().Close()
//	list := m.Root(first)
//	...                 // calls that may collect
//	use(list.Get())
type Scope struct {
	m    *Mutator
	base int
}

// Scope opens a scope inside the current one.
func (m *Mutator) Scope() Scope { return Scope{m, len(m.locals)} }

// Close drops the roots made since the scope was opened.
func (s Scope) Close() {
	if s.base < len(s.m.locals) {
		s.m.locals = s.m.locals[:s.base]
	}
}

// A Local is a root that lasts until the scope it was made in closes.
type Local struct {
	m     *Mutator
	index int
}

// Root makes a root that holds r, which may be Nil.
func (m *Mutator) Root(r Ref) Local { return Local{m, m.push(Word(r), (*Mutator).growAndPush)} }

func (m *Mutator) push(w Word, slow func(*Mutator, Word)) (index int) {
	if index = len(m.locals); index < cap(m.locals) {
		m.locals = append(m.locals, w)
	} else {
		slow(m, w)
	}
	return
}

//go:noinline
func (m *Mutator) growAndPush(w Word) {
	m.growLocals()
	m.locals = append(m.locals, w)
}

func (m *Mutator) growLocals() {
	m.locals = trace.Grow(m.heap.pool, m.locals, 2)
	if !m.heap.pool.Reserve(0) {
		m.buffers.Abandon() // so that the very next allocation collects or fails
	}
}

// Get returns where the object now is.
func (l Local) Get() Ref { return Ref(l.m.locals[l.index]) }

// Set makes the root hold another object.
func (l Local) Set(r Ref) { l.m.locals[l.index] = Word(r) }

// A WordLocal is a [Local] for a word that may be tagged, or no reference at all.
type WordLocal Local

// RootWord makes a root that holds w, and keeps alive what it refers to under e.
func (m *Mutator) RootWord(e Encoding, w Word) WordLocal {
	return m.pushWord(e, w, (*Mutator).growLocals)
}

func (m *Mutator) pushWord(e Encoding, w Word, grow func(*Mutator)) WordLocal {
	if cap(m.locals)-len(m.locals) < 2 {
		grow(m)
	}
	m.locals = append(m.locals, packEncoding(e), w)
	return WordLocal{m, len(m.locals) - 1}
}

// Get returns the word, with the address that its object now has.
func (l WordLocal) Get() Word { return l.m.locals[l.index] }

// Set makes the root hold another word.
func (l WordLocal) Set(w Word) { l.m.locals[l.index] = w }

// Among a mutator's locals, a [WordLocal] takes two entries: its encoding, and then the word.
// Mask and Tag have only 19 bits each, so the encoding fits in one entry:
//
//	bits 48 to 63 and 0 to 2   Mask
//	bits 21 to 39              Tag, rotated
//	bits 14 to 20              encodingMark
//
// No Ref looks like that, whatever its tags: the mark is an offset in a chunk's first block,
// which has no objects.
const (
	tagBits      = 0xffff<<48 | 7
	tagRotation  = 37
	encodingMark = block.Size / 2
)

func packEncoding(e Encoding) Word {
	return e.Mask | Word(bits.RotateLeft64(uint64(e.Tag), tagRotation)) | encodingMark
}

func isEncoding(w Word) bool { return w%block.ChunkSize&^(encodingMark-1) == encodingMark }

func unpackEncoding(w Word) Encoding {
	return Encoding{Mask: w & tagBits, Tag: Word(bits.RotateLeft64(uint64(w), -tagRotation)) & tagBits}
}

func (m *Mutator) visitLocals(v rootVisitor) {
	plain := 0
	for i := 0; i < len(m.locals); i++ {
		if isEncoding(m.locals[i]) {
			v.RootSlots(m.locals[plain:i], Encoding{})
			v.RootSlots(m.locals[i+1:i+2], unpackEncoding(m.locals[i]))
			i++
			plain = i + 1
		}
	}
	v.RootSlots(m.locals[plain:], Encoding{})
}
