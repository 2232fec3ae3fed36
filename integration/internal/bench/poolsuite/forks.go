package poolsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/taskpool"
)

func forkPeers(weft func(bench.Params) bench.Workload) []bench.Peer {
	return []bench.Peer{{Name: bench.Weft, Go: weft}, {Name: "rayon", Program: rayon}, {Name: "tbb", Program: tbb}}
}

func weftFib(p bench.Params) bench.Workload {
	n := uint64(p.Get("n"))
	return bench.Checked(func() int { return int(fib(nil, n)) })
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
	return bench.Checked(func() int { return int(treeSum(nil, root)) })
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
