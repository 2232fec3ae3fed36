package poolsuite

import (
	"embed"
	"io/fs"
	"path/filepath"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/taskpool"
)

//go:embed peers
var peers embed.FS

var (
	tbb = &bench.Program{
		Sources: []fs.FS{bench.Dir(peers, "peers")},
		Needs:   []bench.Need{bench.NeedCxx, bench.NeedHeader("libtbb-dev", "tbb/version.h")},
		Build:   []string{"g++", "-O3", "-std=c++17", "-o", "peer", "tbb.cpp", "-ltbb"},
	}
	rayon = &bench.Program{
		Sources: []fs.FS{bench.Dir(peers, "peers")},
		Needs: []bench.Need{
			bench.NeedCargo,
			{Package: "librust-rayon-dev", Probe: []string{"sh", "-c", "ls -d /usr/share/cargo/registry/rayon-1*"}},
		},
		Build: []string{"cargo", "build", "--release", "--offline", "--config", "debian.toml", "--target-dir", "target"},
		Command: func(dir string, _ bench.Params) []string {
			return []string{filepath.Join(dir, "target", "release", "peer")}
		},
	}
)

func forkPeers(weft func(bench.Params) bench.Workload) []bench.Peer {
	return []bench.Peer{{Name: bench.Weft, Go: weft}, {Name: "rayon", Program: rayon}, {Name: "tbb", Program: tbb}}
}

func computing(f func() uint64) bench.Workload {
	var got uint64
	return bench.Workload{
		Before: func() { got = 0 },
		Run:    func() { got = f() },
		Check:  func(int) uint64 { return got },
	}
}

func weftFib(p bench.Params) bench.Workload {
	n := uint64(p.Get("n"))
	return computing(func() uint64 { return fib(nil, n) })
}

func fib(w *taskpool.Worker, n uint64) uint64 {
	if n < 2 {
		return n
	}
	a, b := taskpool.Fork(w, fib, n-1, n-2)
	return a + b
}

type node struct {
	left, right *node
	value       uint64
}

func weftTreeSum(p bench.Params) bench.Workload {
	state := uint64(1)
	root := grow(1, uint64(p.Get("n")), &state)
	return computing(func() uint64 { return treeSum(nil, root) })
}

// grow builds a tree of n values from first on, in which each node divides its
// descendants at random. The peers build the same tree.
func grow(first, n uint64, state *uint64) *node {
	if n == 0 {
		return nil
	}
	*state = advance(*state, 1)
	onLeft := *state >> 33 % n
	t := &node{value: first}
	t.left = grow(first+1, onLeft, state)
	t.right = grow(first+1+onLeft, n-1-onLeft, state)
	return t
}

func treeSum(w *taskpool.Worker, t *node) uint64 {
	if t == nil {
		return 0
	}
	left, right := taskpool.Fork(w, treeSum, t.left, t.right)
	return t.value + left + right
}
