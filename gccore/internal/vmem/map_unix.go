//go:build unix && !race

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/weft.git/gccore/internal/raw"
)

const (
	protection = unix.PROT_READ | unix.PROT_WRITE
	anonymous  = unix.MAP_PRIVATE | unix.MAP_ANON | noReserve
)

func reserve(size int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), protection, anonymous)
	if err != nil {
		return nil, err
	}
	// Some systems give huge pages unasked, and a small heap cannot afford one.
	UseHugePages(raw.Addr(p), size, false)
	return unsafe.Slice((*byte)(p), size), nil
}

func release(b []byte) {
	// Unmapping fails if it would split a mapping when the process has its fill
	// of them. The memory can still go back.
	if unix.MunmapPtr(unsafe.Pointer(&b[0]), uintptr(len(b))) != nil {
		_ = decommit(b)
	}
}
