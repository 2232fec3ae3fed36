package taskpool_test

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getThreadGroupAffinity = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetThreadGroupAffinity")

// threadCPUs asks the kernel which CPUs the calling thread may use.
func threadCPUs() (ids []int) {
	var affinity struct {
		mask  uintptr
		group uint16
		_     [3]uint16
	}
	if ok, _, err := getThreadGroupAffinity.Call(uintptr(windows.CurrentThread()), uintptr(unsafe.Pointer(&affinity))); ok == 0 {
		panic(err)
	}
	for set := affinity.mask; set != 0; set &= set - 1 {
		ids = append(ids, 64*int(affinity.group)+bits.TrailingZeros(uint(set)))
	}
	return ids
}

// allowedCPUs is right on a machine with one processor group. No test calls it
// on a pinned thread.
func allowedCPUs() []int { return threadCPUs() }
