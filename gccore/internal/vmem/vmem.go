// Package vmem gets zeroed memory from the operating system and gives it back.
package vmem

import (
	"errors"
	"os"

	"example.com/weft.git/gccore/internal/raw"
)

// PageSize is the grain of [Commit] and [Decommit].
var PageSize = os.Getpagesize()

// A Region is a range of addresses. A part of it may be used once it is committed,
// and takes memory only where it is touched.
type Region struct {
	Base    raw.Addr
	Size    int
	mapping []byte // what the system has to take back, which may be more
}

var errTooHigh = errors.New("it mapped addresses above 2⁴⁸, which a Ref cannot hold")

// Reserve returns a region of at least size bytes whose base is a multiple of align.
func Reserve(size, align int) (Region, error) {
	r, err := reserve(RoundUp(size, PageSize), max(align, PageSize))
	if err == nil && !r.addressable() {
		r.Release()
		return Region{}, errTooHigh
	}
	return r, err
}

func (r Region) addressable() bool { return uint64(r.Base)+uint64(r.Size) <= raw.AddrBits }

// Release returns the region's memory and addresses.
func (r Region) Release() { release(r.mapping) }

// Commit readies whole pages for use.
func Commit(base raw.Addr, size int) error { return commit(raw.Slice[byte](base, size)) }

// Decommit returns the memory of whole pages. Once committed again, they are zero.
func Decommit(base raw.Addr, size int) {
	if decommit(raw.Slice[byte](base, size)) != nil {
		base.Zero(size)
	}
}

// RoundUp returns the least multiple of align, a power of two, that is not below n.
func RoundUp[T ~int | ~uintptr](n T, align int) T { return (n + T(align-1)) &^ T(align-1) }
