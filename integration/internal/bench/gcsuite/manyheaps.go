package gcsuite

import (
	"os"
	"regexp"
	"strconv"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

// Heaps with default settings, each of which keeps 10 KiB of the megabyte that it
// allocates. The figure of interest is the memory that each takes.
var manyHeapsCase = bench.Case{
	Name:   "many-heaps",
	Params: bench.Params{"heaps": 10_000, "kept": 320, "dropped": 100},
	Want:   10_000 * 320,
	Single: true,
	Peers:  []bench.Peer{{Name: bench.Weft, Go: weftManyHeaps}},
}

func weftManyHeaps(p bench.Params) bench.Workload {
	heaps, before := p.Get("heaps"), residentKiB()
	var grown int
	w := bench.Checked(func() (nodes int) {
		for range heaps {
			h := &weftHeap{Heap: must.Get(gccore.New(gccore.Options{}))}
			defer h.Close() // all heaps stay open until they have been measured
			m := h.mutator()
			defer m.Close()
			nodes += keepAFew(m, h.define("node", 2, 8), p.Get("kept"), p.Get("dropped"))
		}
		grown = residentKiB() - before
		return nodes
	})
	w.Metrics = func() map[string]float64 { return map[string]float64{"KiB per heap": float64(grown) / float64(heaps)} }
	return w
}

// keepAFew makes a list of kept nodes, with dropped garbage nodes before each.
func keepAFew(m *gccore.Mutator, node *gccore.Layout, kept, dropped int) (length int) {
	list := m.Root(gccore.Nil)
	for range kept {
		for range dropped {
			must.Get(m.Alloc(node))
		}
		o := must.Get(m.Alloc(node))
		o.Init(0, list.Get())
		list.Set(o)
	}
	for o := list.Get(); o != gccore.Nil; o = o.Get(0) {
		length++
	}
	return length
}

// residentKiB returns the process's resident memory with its page tables, on Linux.
func residentKiB() (sum int) {
	status, _ := os.ReadFile("/proc/self/status")
	for _, field := range regexp.MustCompile(`Vm(?:RSS|PTE):\s*(\d+)`).FindAllSubmatch(status, -1) {
		sum += must.Get(strconv.Atoi(string(field[1])))
	}
	return sum
}
