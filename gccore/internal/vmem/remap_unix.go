//go:build unix && !linux && !race

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const noReserve = 0

// Only Linux promises zeros after madvise, so map fresh pages over the old.
func decommit(b []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&b[0]), uintptr(len(b)), protection, anonymous|unix.MAP_FIXED)
	return err
}
