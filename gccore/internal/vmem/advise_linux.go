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
