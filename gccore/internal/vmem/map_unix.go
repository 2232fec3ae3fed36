//go:build unix && !race

package vmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/weft.git/gccore/internal/raw"
)

const (
	protection = unix.PROT_READ | unix.PROT_WRITE
	anonymous  = unix.MAP_PRIVATE | unix.MAP_ANON | noReserve
)

// reserve maps more than it needs, and unmaps both ends. Regions of whole alignments
// then tend to touch, and the system merges them into one mapping.
func reserve(size, align int) (Region, error) {
	padded := size + align - os.Getpagesize()
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(padded), protection, anonymous)
	if err != nil {
		return Region{}, err
	}
	all := unsafe.Slice((*byte)(p), padded)
	// Some systems give huge pages unasked, and a small heap cannot afford one.
	UseHugePages(raw.Addr(p), padded, false)
	base := RoundUp(raw.Addr(p), align)
	skip := int(base - raw.Addr(p))
	release(all[:skip])
	release(all[skip+size:])
	return Region{base, size, all[skip:][:size]}, nil
}

func release(b []byte) {
	// Unmapping fails if it would split a mapping when the process has its fill
	// of them. The memory can still go back.
	if len(b) > 0 && unix.MunmapPtr(unsafe.Pointer(&b[0]), uintptr(len(b))) != nil {
		_ = decommit(b)
	}
}

func commit([]byte) error { return nil }
