package topology

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32                         = windows.NewLazySystemDLL("kernel32.dll")
	getLogicalProcessorInformationEx = kernel32.NewProc("GetLogicalProcessorInformationEx")
	getProcessGroupAffinity          = kernel32.NewProc("GetProcessGroupAffinity")
	getProcessAffinityMask           = kernel32.NewProc("GetProcessAffinityMask")
	setThreadGroupAffinity           = kernel32.NewProc("SetThreadGroupAffinity")
)

// groupAffinity is GROUP_AFFINITY.
type groupAffinity struct {
	mask  uintptr
	group uint16
	_     [3]uint16
}

// invoke calls a function that returns false on failure.
//
//go:uintptrescapes
func invoke(proc *windows.LazyProc, args ...uintptr) error {
	if ok, _, err := proc.Call(args...); ok == 0 {
		return fmt.Errorf("%s: %w", proc.Name, err)
	}
	return nil
}

func allCPUs() ([]CPU, error) {
	const relationAll = 0xffff
	var records []byte
	var size uint32
	for len(records) == 0 || len(records) < int(size) {
		records = make([]byte, max(size, 1))
		err := invoke(getLogicalProcessorInformationEx, relationAll, uintptr(unsafe.Pointer(&records[0])), uintptr(unsafe.Pointer(&size)))
		if err != nil && !errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER) {
			return nil, err
		}
	}
	return ParseWindows(records[:size], bits.UintSize), nil
}

// Allowed returns the CPUs that the process may run on.
func Allowed() ([]CPU, error) {
	cpus, err := allCPUs()
	if err != nil {
		return nil, err
	}
	process := uintptr(windows.CurrentProcess())
	var groups [64]uint16
	count := uint16(1)
	if cpus[len(cpus)-1].ID >= groupCPUs {
		count = uint16(len(groups))
		if err := invoke(getProcessGroupAffinity, process, uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&groups))); err != nil {
			return nil, err
		}
	}
	mask, systemMask := ^uintptr(0), uintptr(0)
	if count == 1 { // only a process within one group has a mask
		if err := invoke(getProcessAffinityMask, process, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&systemMask))); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(cpus, func(c CPU) bool {
		return !slices.Contains(groups[:count], uint16(c.ID/groupCPUs)) || mask>>(c.ID%groupCPUs)&1 == 0
	}), nil
}

func onMainThread() bool { return false }

func pinThread(id int) (restore func() error, err error) {
	var before groupAffinity
	set := func(to, old *groupAffinity) error {
		return invoke(setThreadGroupAffinity, uintptr(windows.CurrentThread()), uintptr(unsafe.Pointer(to)), uintptr(unsafe.Pointer(old)))
	}
	if err := set(&groupAffinity{mask: 1 << (id % groupCPUs), group: uint16(id / groupCPUs)}, &before); err != nil {
		return nil, err
	}
	return func() error { return set(&before, nil) }, nil
}
