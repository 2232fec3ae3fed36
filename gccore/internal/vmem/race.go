//go:build race

package vmem

import (
	"errors"

	"example.com/weft.git/gccore/internal/raw"
)

// Lazy says whether untouched parts of a region are free. The race detector
// cannot see mapped memory, so under it regions are Go memory, and are not.
const Lazy = false

func reserve(size, align int) (Region, error) {
	if size > 16<<30 {
		return Region{}, errors.New("too large for the race detector")
	}
	mapping := make([]byte, size+align)
	return Region{RoundUp(raw.AddrOf(&mapping[0]), align), size, mapping}, nil
}

func release([]byte) {}

func commit([]byte) error { return nil }

func decommit(b []byte) error {
	clear(b)
	return nil
}
