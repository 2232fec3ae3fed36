package topology

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// maxCPUs is the most that Linux can be built for.
const maxCPUs = 8192

func affinity(thread int) (unix.CPUSetDynamic, error) {
	set := unix.NewCPUSet(maxCPUs)
	if err := unix.SchedGetaffinityDynamic(thread, set); err != nil {
		return nil, fmt.Errorf("sched_getaffinity: %w", err)
	}
	return set, nil
}

// Allowed returns the CPUs that the process may run on.
func Allowed() ([]CPU, error) {
	set, err := affinity(os.Getpid()) // the calling thread might be a pinned one
	if err != nil {
		return nil, err
	}
	var ids []int
	for id := range maxCPUs {
		if set.IsSet(id) {
			ids = append(ids, id)
		}
	}
	return ReadSysfs(os.DirFS("/sys/devices/system/cpu"), ids), nil
}

// onMainThread reports whether this thread's mask is the one that stands for the
// process, in Allowed and in tools such as taskset.
func onMainThread() bool { return unix.Gettid() == os.Getpid() }

func pinThread(id int) (restore func() error, err error) {
	before, err := affinity(0)
	if err != nil {
		return nil, err
	}
	only := unix.NewCPUSet(maxCPUs)
	only.Set(id)
	if err := unix.SchedSetaffinityDynamic(0, only); err != nil {
		return nil, fmt.Errorf("sched_setaffinity: %w", err)
	}
	return func() error { return unix.SchedSetaffinityDynamic(0, before) }, nil
}
