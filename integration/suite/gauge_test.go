package suite

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A gauge reads something that a leak would make grow.
type gauge struct {
	name  string
	slack int // growth that is no leak: Go keeps the threads and arenas of its busiest moment
	read  func() int
}

var gauges = []gauge{
	{"goroutines", 4, runtime.NumGoroutine},
	{"threads", 16, threads},
}

func init() {
	if runtime.GOOS == "linux" {
		gauges = append(gauges, gauge{"mappings", 64, mappings}, gauge{"RSS/MiB", 16, residentMiB})
	}
}

// settle empties Go's pools, which takes two collections, and returns free memory.
func settle() {
	runtime.GC()
	debug.FreeOSMemory()
}

func threads() int {
	sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func mappings() int { return bytes.Count(must(os.ReadFile("/proc/self/maps")), []byte("\n")) }

func residentMiB() int {
	var size, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &resident))
	return resident * os.Getpagesize() >> 20
}
