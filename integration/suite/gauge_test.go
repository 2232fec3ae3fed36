package suite

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"

	"example.com/weft.git/integration/internal/must"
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

// settle empties every sync.Pool, which takes two collections, and gives free memory
// back to the system.
func settle() {
	runtime.GC()
	debug.FreeOSMemory()
}

func threads() int {
	sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func mappings() int { return bytes.Count(must.Get(os.ReadFile("/proc/self/maps")), []byte("\n")) }

func residentMiB() int { return procStatus("VmRSS") >> 20 }

// procStatus returns a size from /proc/self/status, in bytes.
func procStatus(key string) int {
	field := regexp.MustCompile(key + `:\s*(\d+) kB`).FindSubmatch(must.Get(os.ReadFile("/proc/self/status")))
	return must.Get(strconv.Atoi(string(field[1]))) << 10
}
