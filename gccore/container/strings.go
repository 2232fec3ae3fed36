package container

import (
	"unsafe"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Strings makes the immutable byte strings of one heap, and their builders.
type Strings struct {
	strings, builders, buffers *gccore.Layout
	id                         object.LayoutID
}

// A string's payload is its hash, and then its text.
const hashBytes = raw.WordSize

// NewStrings defines strings on a heap.
func NewStrings(heap *gccore.Heap) (*Strings, error) {
	d := definer{heap: heap}
	ss := &Strings{
		strings:  d.define(gccore.LayoutSpec{Name: "string"}),
		builders: d.define(gccore.LayoutSpec{Name: "string builder", Slots: 1, Bytes: raw.WordSize}),
		buffers:  d.define(gccore.LayoutSpec{Name: "string buffer"}),
	}
	if d.err != nil {
		return nil, d.err
	}
	ss.id = ss.strings.ID()
	return ss, nil
}

// ID returns what [object.Ref.Layout] gives for a string.
func (ss *Strings) ID() object.LayoutID { return ss.id }

// New returns a string with a copy of text, which must not lie in the heap. It may collect.
func (ss *Strings) New(m *gccore.Mutator, text string) (gccore.Ref, error) {
	s, err := ss.alloc(m, len(text))
	if err == nil {
		copy(textOf(s), text)
	}
	return s, err
}

// alloc returns a string of zeros. It may collect.
func (ss *Strings) alloc(m *gccore.Mutator, length int) (gccore.Ref, error) {
	return m.AllocSized(ss.strings, 0, hashBytes+length)
}

func textOf(s gccore.Ref) []byte { return s.Bytes()[hashBytes:] }

// view is only for comparing and hashing, as its result goes stale with b.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns the text of s, which must not be changed. The slice points into the heap, so it
// goes stale when s does.
func (ss *Strings) Bytes(s gccore.Ref) []byte { return ss.bytes(s, (*Strings).wideBytes) }

// bytes takes its slow path as a parameter, which keeps it within the inliner's budget.
//
//go:nocheckptr
func (ss *Strings) bytes(s gccore.Ref, slow func(*Strings, gccore.Ref) []byte) []byte {
	if h := raw.Addr(s).Header(); object.LayoutID(h>>16) == ss.id && h&(raw.Wide|raw.Forwarded) < raw.Forwarded {
		return unsafe.Slice((*byte)(unsafe.Add(nil, s+raw.WordSize+hashBytes)), h>>32-hashBytes)
	}
	return slow(ss, s)
}

func (ss *Strings) wideBytes(s gccore.Ref) []byte {
	if s.Layout() != ss.id {
		panic(typeError{s, "string"})
	}
	return textOf(s)
}

// Hash returns a hash of the text of s, which is computed once. It differs from process to process.
func (ss *Strings) Hash(s gccore.Ref) uint64 {
	text := ss.Bytes(s)
	if cachedHash(s) == 0 {
		cacheHash(s, hashText(view(text)))
	}
	return cachedHash(s)
}

// Readers may cache a hash at once. All write the same word, so the race is harmless.
//
//go:norace
//go:nocheckptr
func cachedHash(s gccore.Ref) uint64 { return *(*uint64)(unsafe.Add(nil, s+raw.WordSize)) }

//go:norace
//go:nocheckptr
func cacheHash(s gccore.Ref, hash uint64) { *(*uint64)(unsafe.Add(nil, s+raw.WordSize)) = hash }

// Equal reports whether two strings have the same text.
func (ss *Strings) Equal(a, b gccore.Ref) bool { return string(ss.Bytes(a)) == string(ss.Bytes(b)) }

// Concat returns a string with the text of a and then that of b. It may collect.
func (ss *Strings) Concat(m *gccore.Mutator, a, b gccore.Ref) (gccore.Ref, error) {
	defer m.Scope().Close()
	front, back := m.Root(a), m.Root(b)
	s, err := ss.alloc(m, len(ss.Bytes(a))+len(ss.Bytes(b)))
	if err == nil {
		text := textOf(s)
		copy(text[copy(text, textOf(front.Get())):], textOf(back.Get()))
	}
	return s, err
}

// Slice returns a string with the bytes of s from start up to end. It may collect.
func (ss *Strings) Slice(m *gccore.Mutator, s gccore.Ref, start, end int) (gccore.Ref, error) {
	text := ss.Bytes(s)
	defer m.Scope().Close()
	whole := m.Root(s)
	part, err := ss.alloc(m, len(text[start:end:len(text)]))
	if err == nil {
		copy(textOf(part), textOf(whole.Get())[start:])
	}
	return part, err
}
