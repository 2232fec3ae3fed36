package gccore

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// Owns reports whether an object is this heap's. Unlike [Heap.Contains] it inlines, but r must be
// an object of some open heap.
func (h *Heap) Owns(r Ref) bool { return block.OwnerOf(raw.Addr(r)) == h.pool.Owner() }
