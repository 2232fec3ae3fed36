//go:build !race

package vmem

import (
	"fmt"

	"golang.org/x/sys/windows"

	"example.com/weft.git/gccore/internal/raw"
)

func reserve(size int) ([]byte, error) {
	p, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return raw.Slice[byte](raw.Addr(p), size), nil
}

func release(b []byte) {
	_ = windows.VirtualFree(uintptr(raw.AddrOf(&b[0])), 0, windows.MEM_RELEASE) // fails only for a wrong address
}

func decommit(b []byte) error {
	base, size := uintptr(raw.AddrOf(&b[0])), uintptr(len(b))
	if err := windows.VirtualFree(base, size, windows.MEM_DECOMMIT); err != nil {
		return err
	}
	if _, err := windows.VirtualAlloc(base, size, windows.MEM_COMMIT, windows.PAGE_READWRITE); err != nil {
		panic(fmt.Errorf("gccore: the system did not give back %d bytes of commit charge: %w", size, err))
	}
	return nil
}
