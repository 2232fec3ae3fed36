// Package vmem gets zeroed memory from the operating system and gives it back.
package vmem

import (
	"fmt"
	"os"

	"example.com/weft.git/gccore/internal/raw"
)

// A Region is readable and writable, and takes memory only where it is touched.
type Region struct {
	Base    raw.Addr
	Size    int
	mapping []byte // larger than the region, for alignment
}

// Reserve returns a region of size bytes whose base is a multiple of align.
func Reserve(size, align int) (Region, error) {
	mapping, err := reserve(size + align)
	if err != nil {
		return Region{}, fmt.Errorf("reserving %d bytes: %w", size, err)
	}
	base := (raw.AddrOf(&mapping[0]) + raw.Addr(align-1)) &^ raw.Addr(align-1)
	return Region{base, size, mapping}, nil
}

// Release returns the region's memory and addresses.
func (r Region) Release() { release(r.mapping) }

// Decommit returns the memory of a range, which reads as zero afterwards.
func Decommit(base raw.Addr, size int) {
	// Where pages are larger than the range's alignment, the edges stay.
	page := raw.Addr(os.Getpagesize())
	end := base + raw.Addr(size)
	first, last := (base+page-1)&^(page-1), end&^(page-1)
	if first >= last || decommit(raw.Slice[byte](first, int(last-first))) != nil {
		base.Zero(size)
		return
	}
	base.Zero(int(first - base))
	last.Zero(int(end - last))
}
