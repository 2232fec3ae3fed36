//go:build !race

package vmem

import (
	"golang.org/x/sys/windows"

	"example.com/weft.git/gccore/internal/raw"
)

// reserve finds an aligned place by reserving more than it needs. Windows cannot
// release a part, so it releases all and asks for the place, which another thread
// may have taken meanwhile.
func reserve(size, align int) (r Region, err error) {
	const attempts = 100
	for range attempts {
		var p uintptr
		if p, err = windows.VirtualAlloc(0, uintptr(size+align), windows.MEM_RESERVE, windows.PAGE_READWRITE); err != nil {
			break
		}
		release(raw.Slice[byte](raw.Addr(p), size))
		base := RoundUp(raw.Addr(p), align)
		if _, err = windows.VirtualAlloc(uintptr(base), uintptr(size), windows.MEM_RESERVE, windows.PAGE_READWRITE); err == nil {
			return Region{base, size, raw.Slice[byte](base, size)}, nil
		}
	}
	return Region{}, err
}

func release(b []byte) {
	_ = windows.VirtualFree(uintptr(raw.AddrOf(&b[0])), 0, windows.MEM_RELEASE) // fails only for a wrong address
}

func commit(b []byte) error {
	_, err := windows.VirtualAlloc(uintptr(raw.AddrOf(&b[0])), uintptr(len(b)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func decommit(b []byte) error {
	return windows.VirtualFree(uintptr(raw.AddrOf(&b[0])), uintptr(len(b)), windows.MEM_DECOMMIT)
}
