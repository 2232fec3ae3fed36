package taskpool

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Go's clock ticks about once a millisecond on Windows, far too seldom to time a batch.
var (
	kernel32           = windows.NewLazySystemDLL("kernel32.dll")
	performanceCounter = kernel32.NewProc("QueryPerformanceCounter").Addr()
	nanosecondsPerTick = 1e9 / query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
)

func now() time.Duration { return time.Duration(query(performanceCounter) * nanosecondsPerTick) }

// query calls a function that cannot fail. LazyProc.Call would allocate.
func query(proc uintptr) float64 {
	var n int64
	_, _, _ = syscall.SyscallN(proc, uintptr(unsafe.Pointer(&n)))
	return float64(n)
}
