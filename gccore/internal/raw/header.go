package raw

import (
	"sync/atomic"
	"unsafe"
)

// A Header is the first word of an object:
//
//	63     48 47           32 31     16 15      2 1   0
//	|  slots | payload bytes | layout  |  flags  |state|
//
// The slots follow, then the payload, padded to a word. A [Large] object has
// its exact counts in the two words before the header, because those in the
// header stop at manyCount.
//
// When an object moves, its old header becomes the new address with the state
// [Forwarded]. That word, a zero word and poison all say "no slots", so the
// bounds check that every access makes anyway also catches a stale reference.
type Header uint64

// The states. Full collections alternate between the two marks, so none has to
// be cleared; nursery collections keep the current one, so marked means old.
const (
	Young     Header = 0
	MarkA     Header = 1
	MarkB     Header = 2
	Forwarded Header = 3
	StateBits Header = 3
)

// The flags. Collectors write them while the world is stopped, and mutators
// with atomic operations.
const (
	Watched    Header = 4 << iota // old and not remembered: a store must tell the barrier
	Pinned                        // must not move in this collection; marking clears it
	Hashed                        // its identity hash has been seen, so a move must keep it
	HashStored                    // the hash is in an extra word after the payload
	Large                         // in the large-object space
	Callback                      // its layout has a Scan callback
)

const (
	// LargePrefix is the size of the counts before a large object's header.
	LargePrefix = 2 * WordSize
	// MaxLayout is the highest layout number. No object has number zero.
	MaxLayout = 1<<16 - 1
	// ManySlots is the least header whose slot count has stopped short.
	ManySlots Header = manyCount << 48

	manyCount        = 1<<16 - 1
	poison    Header = 0xdea0
)

// NewHeader returns the header of a young object, with counts of zero.
func NewHeader(layout uint16) Header { return Header(layout) << 16 }

// Sized returns h with these counts.
func (h Header) Sized(slots, bytes int) Header {
	return Header(min(slots, manyCount))<<48 | Header(min(bytes, manyCount))<<32 | Header(uint32(h))
}

// ObjectSize returns the size of a new object with these counts.
func ObjectSize(slots, bytes int) int {
	return WordSize + slots*WordSize + (bytes+WordSize-1)&^(WordSize-1)
}

// Layout returns the object's layout number.
func (h Header) Layout() uint16 { return uint16(h >> 16) }

// SmallSlots returns the slot count of an object that is not [Large].
func (h Header) SmallSlots() int { return int(h >> 48) }

// SmallSize returns the size of an object that is not [Large].
func (h Header) SmallSize() int {
	return ObjectSize(int(h>>48), int(uint16(h>>32))) + int(h&HashStored)/int(HashStored/WordSize)
}

// Stale reports whether h is what a moved or freed object leaves behind.
func (h Header) Stale() bool { return h&StateBits == Forwarded || uint16(h>>16) == 0 }

// StaleMessage is the panic for using such an object.
const StaleMessage = "gccore: stale Ref: its object was moved or freed; root or pin a Ref across any call that may collect"

// Forwardee returns where a [Forwarded] object went.
func (h Header) Forwardee() Addr { return Addr(h &^ StateBits) }

// Header returns the header of the object at a.
//
// It is a plain load, even beside another thread's atomic update of the state
// or flags. Counts never change, and whoever acts on a state or flag confirms
// it with an atomic operation.
//
//go:norace
//go:nocheckptr
func (a Addr) Header() Header { return *(*Header)(unsafe.Add(nil, a)) }

// Ahead loads the second slot of the object at a, in case it is in
// another cache line. It stays within the page, and its result is
// good for nothing.
//
//go:norace
//go:nocheckptr
func (a Addr) Ahead() Header {
	return *(*Header)(unsafe.Add(nil, min(a+2*WordSize, a|(4096-WordSize))))
}

// SetHeader writes the header of an object that no other thread is using.
//
//go:nocheckptr
func (a Addr) SetHeader(h Header) { *(*Header)(unsafe.Add(nil, a)) = h }

// SwapHeader replaces the header if it is still old.
//
//go:nocheckptr
func (a Addr) SwapHeader(old, h Header) bool {
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Add(nil, a)), uint64(old), uint64(h))
}

// SetFlag sets a flag atomically.
func (a Addr) SetFlag(flag Header) { atomic.OrUint64(At[uint64](a), uint64(flag)) }

// TakeFlag clears a flag atomically, and reports whether it was set.
func (a Addr) TakeFlag(flag Header) bool {
	return atomic.AndUint64(At[uint64](a), ^uint64(flag))&uint64(flag) != 0
}

// SetLarge writes the header and counts of a new large object.
func (a Addr) SetLarge(h Header, slots, bytes int) {
	(a - WordSize).Store(uint64(slots))
	(a - 2*WordSize).Store(uint64(bytes))
	a.SetHeader(h.Sized(slots, bytes) | Large)
}

// Slots returns the slot count of the object at a.
//
//go:nocheckptr
func (a Addr) Slots() int {
	if n := a.Header() >> 48; n != manyCount {
		return int(n)
	}
	return *(*int)(unsafe.Add(nil, a-WordSize))
}

// PayloadSize returns the payload bytes of the object at a.
//
//go:nocheckptr
func (a Addr) PayloadSize() int {
	if n := uint16(a.Header() >> 32); n != manyCount {
		return int(n)
	}
	return *(*int)(unsafe.Add(nil, a-2*WordSize))
}

// Slot returns the address of slot i of the object at a, unchecked.
func (a Addr) Slot(i int) Addr { return a + WordSize + Addr(i)*WordSize }

// Size returns the size of the object at a.
func (a Addr) Size() int {
	if h := a.Header(); h&Large == 0 {
		return h.SmallSize()
	}
	return ObjectSize(a.Slots(), a.PayloadSize())
}
