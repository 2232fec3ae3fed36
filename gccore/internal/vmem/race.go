//go:build race

package vmem

import "errors"

// Lazy says whether untouched parts of a region are free. The race detector
// cannot see mapped memory, so under it regions are Go memory, and are not.
const Lazy = false

func reserve(size int) ([]byte, error) {
	if size > 16<<30 {
		return nil, errors.New("too large for the race detector")
	}
	return make([]byte, size), nil
}

func release([]byte) {}

func decommit(b []byte) error {
	clear(b)
	return nil
}
