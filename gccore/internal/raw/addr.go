// Package raw reads and writes heap memory by address, and defines the object
// header.
package raw

import "unsafe"

// WordSize is the size of a header and of a slot, and every object's alignment.
const WordSize = 8

// AddrBits selects an object's address from a word. It leaves three low bits
// and sixteen high bits to tags.
const AddrBits = 1<<48 - WordSize

// An Addr is an address in memory that does not move and that something other
// than the Addr keeps alive.
type Addr uintptr

// AddrOf returns the address of a value on Go's heap.
func AddrOf[T any](p *T) Addr { return Addr(unsafe.Pointer(p)) }

// At returns a pointer to the T at a.
//
//go:nocheckptr
func At[T any](a Addr) *T { return (*T)(unsafe.Add(nil, a)) }

// Slice returns the n values of type T that start at a.
//
//go:nocheckptr
func Slice[T any](a Addr, n int) []T { return unsafe.Slice((*T)(unsafe.Add(nil, a)), n) }

// Load returns the word at a.
//
//go:nocheckptr
func (a Addr) Load() uint64 { return *(*uint64)(unsafe.Add(nil, a)) }

// Peek is Load for the marker, which reads slots while mutators write them. Either
// value will do, since the write barrier has the slot looked at again.
//
//go:norace
//go:nocheckptr
func (a Addr) Peek() uint64 { return *(*uint64)(unsafe.Add(nil, a)) }

// Store writes the word at a.
//
//go:nocheckptr
func (a Addr) Store(w uint64) { *(*uint64)(unsafe.Add(nil, a)) = w }

// Zero clears size bytes.
func (a Addr) Zero(size int) { clear(Slice[byte](a, size)) }

// Poison fills size bytes with a word that no accessor takes for a header.
func (a Addr) Poison(size int) {
	words := Slice[Header](a, size/WordSize)
	for i := range words {
		words[i] = poison
	}
}

// CopyBody copies all but the header of an object of size bytes. A collector
// copies before it owns the object, and throws the copy away if another worker
// got there first, so a race on the source is harmless.
//
//go:norace
//go:nocheckptr
func CopyBody(to, from Addr, size int) {
	for i := Addr(WordSize); i < Addr(size); i += WordSize {
		*(*uint64)(unsafe.Add(nil, to+i)) = *(*uint64)(unsafe.Add(nil, from+i))
	}
}
