package main

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/poolsuite"
)

// suites returns every suite, in the order that they run.
func suites() []bench.Suite {
	return []bench.Suite{
		// Parallel loops and forks.
		poolsuite.Suite(),

		// ISPC launches.

		// Collection.

		// Reference processing.
	}
}
