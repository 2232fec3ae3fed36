// Package object defines references to heap objects, and reads objects through
// them.
//
// An object is a header, a row of slots that the collector traces, and a
// payload of bytes that it does not. Every access is bounds-checked.
package object

import (
	"fmt"
	"unsafe"

	"example.com/weft.git/gccore/internal/raw"
)

// A Ref names an object. It is a multiple of 8 below 2⁴⁸, so it fits in a NaN
// and leaves three low bits for tags.
//
// A Ref in a Go variable is not a root: any call that may collect makes it
// stale, unless the object is pinned or immortal.
type Ref uint64

// Nil names no object.
const Nil Ref = 0

// A LayoutID tells the layouts of one heap apart.
type LayoutID uint16

// Layout returns the ID of the layout that r was allocated with.
func (r Ref) Layout() LayoutID { return LayoutID(raw.Addr(r).Header() >> 16) }

// Len returns the number of slots.
func (r Ref) Len() int { return raw.Addr(r).Slots() }

// Size returns the bytes that the object takes, header included. An object that has moved
// since its identity hash was taken has one word more.
func (r Ref) Size() int { return raw.Addr(r).Size() }

// Young reports whether nursery collections can still move or free the object.
func (r Ref) Young() bool { return raw.Addr(r).Header()&raw.Old == 0 }

// Get returns the plain reference in slot i.
func (r Ref) Get(i int) Ref { return *(*Ref)(r.slot(i)) }

// Word returns slot i as it is, for layouts with an [Encoding].
func (r Ref) Word(i int) Word { return *(*Word)(r.slot(i)) }

// Init writes slot i without the write barrier. That is right in two places: on
// a new object before the next call that may collect, and in the object's own
// Scan callback. Everywhere else, store through the mutator.
func (r Ref) Init(i int, v Ref) { *(*Ref)(r.slot(i)) = v }

// InitWord is [Ref.Init] for layouts with an [Encoding].
func (r Ref) InitWord(i int, w Word) { *(*Word)(r.slot(i)) = w }

// slot is written to cost the inliner little, so that a runtime's own accessors
// can wrap Get or Word and still inline.
//
//go:nocheckptr
func (r Ref) slot(i int) unsafe.Pointer {
	// The count in the header is never too high, and seldom too low. Both tests are of the same
	// value, so for a constant index the compiler proves the second false, and no jump is taken.
	h := raw.Addr(r).Header()
	if uint(i) < uint(h>>48) || uint(h>>48) == raw.ManyCount && uint(i) < *(*uint)(unsafe.Add(nil, r-raw.WordSize)) {
		return unsafe.Add(nil, int(r)+raw.WordSize+i*raw.WordSize)
	}
	panic(indexError{i, h})
}

// Bytes returns the payload. The slice points into the heap, so it goes stale
// when r does.
func (r Ref) Bytes() []byte { return r.bytes(Ref.unusualBytes) }

// bytes takes its slow path as a parameter, which keeps it within the inliner's budget.
//
//go:nocheckptr
func (r Ref) bytes(slow func(Ref) []byte) []byte {
	h := raw.Addr(r).Header()
	if h&(raw.Wide|raw.Forwarded) >= raw.Forwarded || uint16(h>>16) == 0 {
		return slow(r)
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, raw.Header(r)+raw.WordSize+h>>48*raw.WordSize)), uint16(h>>32))
}

// unusualBytes is for an object that is wide or stale.
func (r Ref) unusualBytes() []byte {
	a := raw.Addr(r)
	if a.Header().Stale() {
		panic(raw.StaleMessage)
	}
	return raw.Slice[byte](a.Slot(a.Slots()), a.PayloadSize())
}

// Number is the set of types that a payload can be viewed as.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Payload returns as many whole values as [Ref.Bytes] holds.
func Payload[T Number](r Ref) []T {
	b := r.Bytes()
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(T(0)))
}

// PayloadWord returns the address of one of the payload's first 8,191 words.
// Unlike [Payload] it inlines, so it suits an object's fixed fields.
//
//go:nocheckptr
func (r Ref) PayloadWord(i int) *Word {
	h := raw.Addr(r).Header()
	if uint(i) >= uint(uint16(h>>32))/raw.WordSize || h&raw.AgeBits == raw.Forwarded {
		panic(payloadError{i, h})
	}
	return (*Word)(unsafe.Add(nil, int(r)+raw.WordSize*(1+raw.Addr(r).Slots()+i)))
}

// indexError is formatted late, which keeps the accessors small enough to inline.
type indexError struct {
	index  int
	header raw.Header
}

type payloadError indexError

func (e indexError) Error() string   { return e.about("slot") }
func (e payloadError) Error() string { return indexError(e).about("payload word") }

func (e indexError) about(part string) string {
	if e.header.Stale() {
		return raw.StaleMessage
	}
	return fmt.Sprintf("gccore: %s %d is out of range for an object of layout %d", part, e.index, e.header.Layout())
}
