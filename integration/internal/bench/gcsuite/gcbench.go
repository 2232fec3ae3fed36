package gcsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const gcbenchDepth = 18

// Boehm's GCBench at its usual sizes. Building top-down stores young objects in
// older ones. The checksum covers the stretch tree, the long-lived data, and the
// last tree of each depth and direction.
var gcbenchCase = bench.Case{
	Name:   "gcbench",
	Params: bench.Params{"depth": gcbenchDepth, "array": 500_000},
	Live:   treeSize(gcbenchDepth) * collectors.Size(2, 8),
	Want:   1_005_848,
}

func goGCBench(p bench.Params) bench.Workload {
	stretch, length := p.Get("depth"), p.Get("array")
	return bench.Checked(func() int {
		sum := bottomUp(stretch).count()
		longLived := topDown(stretch - 2)
		array := make([]float64, length)
		for i := range length / 2 {
			array[i] = float64(i)
		}
		for depth := 4; depth <= stretch-2; depth += 2 {
			trees := 2 * treeSize(stretch) / treeSize(depth)
			for range trees - 1 {
				topDown(depth)
			}
			sum += topDown(depth).count()
			for range trees - 1 {
				bottomUp(depth)
			}
			sum += bottomUp(depth).count()
		}
		return sum + longLived.count() + int(array[1000])
	})
}

// A paddedTree has a word of payload, as GCBench's node does.
type paddedTree struct {
	left, right *paddedTree
	_           int64
}

func topDown(depth int) *paddedTree {
	t := &paddedTree{}
	t.populate(depth)
	return t
}

func (t *paddedTree) populate(depth int) {
	if depth > 0 {
		t.left = &paddedTree{}
		t.right = &paddedTree{}
		t.left.populate(depth - 1)
		t.right.populate(depth - 1)
	}
}

func bottomUp(depth int) *paddedTree {
	if depth == 0 {
		return &paddedTree{}
	}
	left, right := bottomUp(depth-1), bottomUp(depth-1)
	return &paddedTree{left: left, right: right}
}

func (t *paddedTree) count() int {
	if t.left == nil {
		return 1
	}
	return 1 + t.left.count() + t.right.count()
}
