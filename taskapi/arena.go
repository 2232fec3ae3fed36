package taskapi

import (
	"fmt"
	"math"
	"unsafe"
)

const (
	minArenaBlock  = 512
	maxArenaKeep   = 64 << 10 // so that one large group does not hold memory for ever
	maxArenaGrowth = 1 << 20
)

// An Arena hands out aligned memory that never moves, as [TaskSystem.Alloc]
// must. The zero Arena is ready to use. It is not safe for concurrent use.
type Arena struct {
	block []byte // earlier blocks live on through the slices cut from them
	used  int
}

// Alloc returns size bytes aligned to align, which must be a power of two.
func (a *Arena) Alloc(size, align int) []byte {
	if size < 0 || align <= 0 || align&(align-1) != 0 || size > math.MaxInt-align {
		panic(fmt.Sprintf("taskapi: cannot Alloc %d bytes aligned to %d: the size must be from zero to what memory can hold, and the alignment a power of two", size, align))
	}
	// Even an empty result takes a byte, so that it has an aligned address.
	room := max(size, 1)
	if room > len(a.block)-a.used-align {
		a.block = make([]byte, max(room+align, minArenaBlock, min(2*len(a.block), maxArenaGrowth)))
		a.used = 0
	}
	start := a.used + int(-uintptr(unsafe.Pointer(&a.block[a.used]))&uintptr(align-1))
	a.used = start + room
	return a.block[start : start+size : a.used]
}

// Reset lets the arena reuse the memory that it has handed out.
func (a *Arena) Reset() {
	if len(a.block) > maxArenaKeep {
		a.block = nil
	}
	a.used = 0
}
