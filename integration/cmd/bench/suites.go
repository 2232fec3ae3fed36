package main

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/gcsuite"
	"example.com/weft.git/integration/internal/bench/ispcsuite"
	"example.com/weft.git/integration/internal/bench/poolsuite"
	"example.com/weft.git/integration/internal/bench/refssuite"
	"example.com/weft.git/integration/internal/bench/vmsuite"
)

// suites returns every suite, in the order that they run.
func suites() []bench.Suite {
	return []bench.Suite{
		// Parallel loops and forks.
		poolsuite.Suite(),

		// ISPC launches.
		ispcsuite.Suite(),

		// Collection.
		gcsuite.Suite(),

		// Reference processing.
		refssuite.Suite(),

		// A runtime's containers.
		vmsuite.Suite(),
	}
}
