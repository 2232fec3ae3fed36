package object

import "example.com/weft.git/gccore/internal/raw"

// A Word is the content of a slot: a reference, perhaps tagged, or an immediate
// value of the runtime's own.
type Word uint64

// Ref strips the tag bits from a word that holds a reference.
func (w Word) Ref() Ref { return Ref(w & raw.AddrBits) }

// WithRef returns w with another address and the same tag bits.
func (w Word) WithRef(r Ref) Word { return w&^raw.AddrBits | Word(r) }

// An Encoding says which words hold references: those with w&Mask == Tag and an
// address other than [Nil]. Mask may cover the three lowest and the sixteen
// highest bits. Moving an object keeps all nineteen as they were.
//
// The zero Encoding is for plain references. With odd words as integers, use
// Encoding{Mask: 1}. With floats that are offset so that their top bits are never
// zero, use Encoding{Mask: 0xffff << 48}. Under each of these, the zero word is Nil.
type Encoding struct{ Mask, Tag Word }

// Box returns the word that holds r.
func (e Encoding) Box(r Ref) Word { return Word(r) | e.Tag }

// Unbox returns the reference in w, or [Nil] if w holds none.
func (e Encoding) Unbox(w Word) Ref {
	if w&e.Mask != e.Tag {
		return Nil
	}
	return w.Ref()
}

// Visit is for a Scan callback that holds words. It returns w with the address that visit
// gives for its reference, if it has one.
func (e Encoding) Visit(w Word, visit func(Ref) Ref) Word {
	if r := e.Unbox(w); r != Nil {
		return w.WithRef(visit(r))
	}
	return w
}

// VisitAll does [Encoding.Visit] to each of the words, in place.
func (e Encoding) VisitAll(words []Word, visit func(Ref) Ref) {
	for i, w := range words {
		if now := e.Visit(w, visit); now != w {
			words[i] = now
		}
	}
}
