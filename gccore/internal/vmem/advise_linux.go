//go:build !race

package vmem

import (
	"golang.org/x/sys/unix"

	"example.com/weft.git/gccore/internal/raw"
)

const noReserve = unix.MAP_NORESERVE

func decommit(b []byte) error { return unix.Madvise(b, unix.MADV_DONTNEED) }

// HugePages says whether [UseHugePages] can have any effect.
const HugePages = true

// UseHugePages asks for huge pages in a range, or for none.
func UseHugePages(base raw.Addr, size int, use bool) {
	advice := unix.MADV_NOHUGEPAGE
	if use {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(raw.Slice[byte](base, size), advice) // a kernel may have no huge pages
}

// Populate says that all of a range is about to be written, which one call prepares for
// faster than a fault for each page.
func Populate(base raw.Addr, size int) {
	first := base &^ raw.Addr(PageSize-1)
	_ = unix.Madvise(raw.Slice[byte](first, int(base-first)+size), unix.MADV_POPULATE_WRITE) // since Linux 5.14
}
