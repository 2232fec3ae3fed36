// Package vmsuite compares the containers of a runtime with Go's own. Both heaps have their
// default settings, and no limit.
//
// The Go peer of each case is its definition, which Weft's repeats step for step.
package vmsuite

import (
	"math"
	"strconv"
	"time"

	"example.com/weft.git/integration/internal/bench"
)

// Suite returns the vm suite.
func Suite() bench.Suite {
	return bench.Suite{Name: "vm", Budget: 4 * time.Second, Cutoff: 60 * time.Second, Cases: []bench.Case{
		containerCase("map-words", 2*allNumbers+2*entries, weftMap((*weftVM).wordKey, false), goMap(wordKey, false)),
		containerCase("map-strings", 2*allNumbers+2*entries, weftMap((*weftVM).stringKey, false), goMap(text, false)),
		containerCase("map-string-copies", 2*allNumbers+2*entries, weftMap((*weftVM).stringKey, true), goMap(text, true)),
		containerCase("intern", entries, weftIntern, goIntern),
		containerCase("append", allNumbers, weftAppend, goAppend),
		cloneCase(),
	}}
}

const (
	entries    = 1_000_000
	few        = 8
	allNumbers = entries * (entries - 1) / 2
)

// A job puts n entries in containers of a size, and keeps those until it ends.
type job struct {
	prepare func()                   // not timed
	run     func(size int) (sum int) // of a checksum that does not depend on the size
}

// containerCase runs each peer's job with many small containers, and with one large one. Its
// time is the geometric mean of the two.
func containerCase(name string, sum uint64, weft, native func(n int) job) bench.Case {
	peer := func(name string, newJob func(n int) job) bench.Peer {
		return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
			n := p.Get("entries")
			j := newJob(n)
			var small, large float64
			timed := func(size int, nanoseconds *float64) int {
				j.prepare()
				start := time.Now()
				sum := j.run(size)
				*nanoseconds = float64(time.Since(start))
				return sum
			}
			w := bench.Checked(func() int { return timed(p.Get("few"), &small) + timed(n, &large) })
			w.Time = func() time.Duration { return time.Duration(math.Sqrt(small * large)) }
			w.Metrics = func() map[string]float64 {
				return map[string]float64{"small_entry_ns": small / float64(n), "large_entry_ns": large / float64(n)}
			}
			return w
		}}
	}
	return bench.Case{
		Name: name, Params: bench.Params{"entries": entries, "few": few}, Want: 2 * sum, Single: true,
		Peers: []bench.Peer{peer(bench.Weft, weft), peer("go", native)},
	}
}

// shuffle returns what follows i in an order of the numbers below size that is unlike that of insertion.
func shuffle(i, size int) int { return int(uint32(i+prime) % uint32(size)) }

const prime = 387_437

func text(i int) string { return "name" + strconv.Itoa(i) }

func texts(n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = text(i)
	}
	return all
}
