package raw

import (
	"sync/atomic"
	"unsafe"
)

// A Header is the first word of an object:
//
//	63     48 47           32 31     16 15      3 2   0
//	|  slots | payload bytes | layout  |  flags  | age |
//
// The slots follow, then the payload, padded to a word. The counts stop at
// [ManyCount]; a [Wide] object has its exact ones before the header.
//
// The header says how old an object is. Whether it is alive is kept apart, in package
// block's mark bitmap.
//
// When an object moves, its old header becomes the new address with the age
// [Forwarded]. That word, a zero word and poison all say "no slots", so the
// bounds check that every access makes anyway also catches a stale reference.
type Header uint64

// The ages. A new object has none. A trace that copies has to tell from the header
// whom it has visited, so where it does not change young to Old, it alternates between
// AgedA and AgedB.
const (
	AgedA     Header = 1
	AgedB     Header = 2
	Forwarded Header = 3
	Old       Header = 4
	AgeBits   Header = 7
)

// The flags. Collectors write them while the world is stopped, and mutators
// with atomic operations.
const (
	Watched    Header = 8 << iota // old and not remembered whole: a store must tell the barrier
	Pinned                        // must not move in this collection; its first visit clears it
	Hashed                        // its identity hash has been seen, so a move must keep it
	HashStored                    // the hash is in a word of its own
	Wide                          // larger than MaxSmall; see wide.go
	Callback                      // its layout has a Scan or a Charge to call
	Listed                        // a wide object that is in the remembered set
)

const (
	// MaxSmall is the size of the largest object that is not [Wide].
	MaxSmall = 4 << 10
	// MaxLayout is the highest layout number. No object has number zero.
	MaxLayout = 1<<16 - 1
	// ManyCount is where a header's counts stop short.
	ManyCount = 1<<16 - 1

	poison Header = 0xd800
)

// NewHeader returns the header of a young object, with counts of zero.
func NewHeader(layout uint16) Header { return Header(layout) << 16 }

// Sized returns h with these counts.
func (h Header) Sized(slots, bytes int) Header {
	return Header(min(slots, ManyCount))<<48 | Header(min(bytes, ManyCount))<<32 | Header(uint32(h))
}

// ObjectSize returns the size of a new object with these counts.
func ObjectSize(slots, bytes int) int {
	return WordSize + slots*WordSize + (bytes+WordSize-1)&^(WordSize-1)
}

// Layout returns the object's layout number.
func (h Header) Layout() uint16 { return uint16(h >> 16) }

// SmallSlots returns the slot count of an object that is not [Wide].
func (h Header) SmallSlots() int { return int(h >> 48) }

// SmallSize returns the size of an object that is not [Wide].
func (h Header) SmallSize() int { return int(h.SmallWords()) * WordSize }

// SmallWords is SmallSize in words.
func (h Header) SmallWords() uint {
	return uint(h>>48 + (h>>32&ManyCount+h&HashStored/(HashStored/WordSize)+2*WordSize-1)/WordSize)
}

// Stale reports whether h is what a moved or freed object leaves behind.
func (h Header) Stale() bool { return h&AgeBits == Forwarded || uint16(h>>16) == 0 }

// StaleMessage is the panic for using such an object.
const StaleMessage = "gccore: stale Ref: its object was moved or freed; root or pin a Ref across any call that may collect"

// Forwardee returns where a [Forwarded] object went.
func (h Header) Forwardee() Addr { return Addr(h &^ AgeBits) }

// Header returns the header of the object at a.
//
// It is a plain load, even beside another thread's atomic update of the age
// or flags. Counts never change, and whoever acts on an age or flag confirms
// it with an atomic operation.
//
//go:norace
//go:nocheckptr
func (a Addr) Header() Header { return *(*Header)(unsafe.Add(nil, a)) }

// Ahead loads the second slot of the object at a, to bring it into the cache in
// case it lies in the next line. It stays within the page. The value means nothing.
//
//go:norace
//go:nocheckptr
func (a Addr) Ahead() Header {
	return *(*Header)(unsafe.Add(nil, a&^4095|(a+2*WordSize)&4095))
}

// SetHeader writes the header of an object that no other thread is using.
//
//go:nocheckptr
func (a Addr) SetHeader(h Header) { *(*Header)(unsafe.Add(nil, a)) = h }

// Publish is SetHeader for memory that was not zeroed ahead. On a weakly ordered
// processor, its pair of operations keeps a later store of a from overtaking the
// header. The marker would take what was here before for an object.
func (a Addr) Publish(h Header) {
	atomic.StoreUint64(At[uint64](a), uint64(h))
	atomic.LoadUint64(At[uint64](a))
}

// SwapHeader replaces the header if it is still old.
//
//go:nocheckptr
func (a Addr) SwapHeader(old, h Header) bool {
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Add(nil, a)), uint64(old), uint64(h))
}

// SetFlag sets a flag atomically, and reports whether it was clear.
func (a Addr) SetFlag(flag Header) bool {
	return atomic.OrUint64(At[uint64](a), uint64(flag))&uint64(flag) == 0
}

// TakeFlag clears a flag atomically, and reports whether it was set.
func (a Addr) TakeFlag(flag Header) bool {
	return atomic.AndUint64(At[uint64](a), ^uint64(flag))&uint64(flag) != 0
}

// Slots returns the slot count of the object at a.
//
//go:norace
//go:nocheckptr
func (a Addr) Slots() int {
	if n := a.Header() >> 48; n != ManyCount {
		return int(n)
	}
	return *(*int)(unsafe.Add(nil, a-WordSize))
}

// PayloadSize returns the payload bytes of the object at a.
//
//go:norace
//go:nocheckptr
func (a Addr) PayloadSize() int {
	if n := uint16(a.Header() >> 32); n != ManyCount {
		return int(n)
	}
	return *(*int)(unsafe.Add(nil, a-WidePrefix)) >> 3
}

// Slot returns the address of slot i of the object at a, unchecked.
func (a Addr) Slot(i int) Addr { return a + WordSize + Addr(i)*WordSize }

// Size returns the size of the object at a.
func (a Addr) Size() int {
	if h := a.Header(); h&Wide == 0 {
		return h.SmallSize()
	}
	return ObjectSize(a.Slots(), a.PayloadSize())
}
