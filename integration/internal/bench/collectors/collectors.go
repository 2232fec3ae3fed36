// Package collectors sets up the garbage collectors that Weft is compared with,
// each confined to the bytes of heap that the case allows. It also has what all
// peers of a case must agree on: object sizes and random numbers.
package collectors

import (
	"embed"
	"fmt"
	"io/fs"
	"runtime/debug"
	"slices"
	"time"

	"example.com/weft.git/integration/internal/bench"
)

//go:embed shared
var shared embed.FS

// Size is the bytes that an object counts for in a case's live size, whatever
// it takes in a given collector: a header, its fields and its payload.
func Size(fields, payload int) int { return 8 + 8*fields + payload }

// Go returns the peer that does a case on Go's own collector, which runs only
// when the heap is full. Go's limit is soft, so watch the peer's RSS. Its pauses
// are a cycle's stops added up, and leave out the marking that it makes
// allocating goroutines do.
func Go(workload func(bench.Params) bench.Workload) bench.Peer {
	return bench.Peer{Name: "go", Go: func(p bench.Params) bench.Workload {
		debug.SetGCPercent(-1)
		debug.SetMemoryLimit(int64(p.Get("heap")))
		w := workload(p)
		var pauses []time.Duration
		var cycles int64
		w.Pauses = func() []time.Duration {
			var stats debug.GCStats
			debug.ReadGCStats(&stats)
			// Go keeps its last 256 pauses, newest first.
			fresh := stats.Pause[:min(int(stats.NumGC-cycles), len(stats.Pause))]
			slices.Reverse(fresh)
			pauses, cycles = append(pauses, fresh...), stats.NumGC
			return pauses
		}
		return w
	}}
}

// Bdwgc returns the peer that runs the C file bdwgc.c among the sources.
func Bdwgc(sources fs.FS) bench.Peer {
	return bench.Peer{
		Name: "bdwgc",
		Env:  []string{"GC_UNMAP_THRESHOLD=0"}, // keep free memory rather than fault it in again
		Program: &bench.Program{
			Sources: []fs.FS{sources, bench.Dir(shared, "shared")},
			Needs:   []bench.Need{bench.NeedC, bench.NeedHeader("libgc-dev", "gc.h")},
			Build:   []string{"gcc", "-O3", "-pthread", "-o", "peer", "bdwgc.c", "-lgc"},
		},
	}
}

// JVM returns the peer that runs Jvm.java among the sources, on HotSpot's
// Parallel collector with an old generation of the given multiple of the live
// size. The young one gets the rest of the heap, and at least a quarter.
func JVM(sources fs.FS, old float64) bench.Peer {
	return bench.Peer{
		Name:   "jvm",
		Warmup: 2 * time.Second, // for the JIT, and for the generations to find their sizes
		Program: &bench.Program{
			Sources: []fs.FS{sources, bench.Dir(shared, "shared")},
			Needs:   []bench.Need{bench.NeedJava},
			Build:   []string{"javac", "Jvm.java"},
			Command: func(dir string, p bench.Params) []string {
				kib := p.Get("heap") >> 10
				young := max(kib-int(old*float64(p.Get("live")>>10)), kib/4)
				return []string{
					"java", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages",
					fmt.Sprintf("-Xms%dk", kib), fmt.Sprintf("-Xmx%dk", kib), fmt.Sprintf("-Xmn%dk", young),
					"-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-cp", dir, "Jvm",
				}
			},
		},
	}
}
