package gcsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const stretchDepth = 20

// Short-lived trees beside a long-lived one. The checksum counts all their nodes.
var binaryTreesCase = bench.Case{
	Name:   "binary-trees",
	Params: bench.Params{"depth": stretchDepth},
	Live:   treeSize(stretchDepth) * collectors.Size(2, 0),
	Want:   69_695_358,
}

// Two threads in one heap, each doing all of binary-trees.
var twoMutatorsCase = bench.Case{
	Name:   "two-mutators",
	Params: binaryTreesCase.Params,
	Live:   2 * binaryTreesCase.Live,
	Want:   2 * binaryTreesCase.Want,
}

func goBinaryTrees(p bench.Params) bench.Workload {
	return bench.Checked(func() int { return binaryTrees(p.Get("depth")) })
}

func goTwoMutators(p bench.Params) bench.Workload {
	return bench.Checked(func() int {
		other := make(chan int)
		go func() { other <- binaryTrees(p.Get("depth")) }()
		return binaryTrees(p.Get("depth")) + <-other
	})
}

func binaryTrees(stretch int) int {
	sum := newTree(stretch).count()
	longLived := newTree(stretch - 1)
	for depth := 4; depth < stretch; depth += 4 {
		for range 1 << (stretch + 3 - depth) {
			sum += newTree(depth).count()
		}
	}
	return sum + longLived.count()
}

type tree struct{ left, right *tree }

func newTree(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	left, right := newTree(depth-1), newTree(depth-1)
	return &tree{left, right}
}

func (t *tree) count() int {
	if t.left == nil {
		return 1
	}
	return 1 + t.left.count() + t.right.count()
}
