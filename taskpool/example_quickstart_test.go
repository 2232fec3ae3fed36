package taskpool_test

import (
	"fmt"
	"math"

	"example.com/weft.git/taskpool"
)

func Example() {
	roots := make([]float64, 1_000_000)
	taskpool.For(nil, len(roots), func(_ *taskpool.Worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			roots[i] = math.Sqrt(float64(i))
		}
	})
	fmt.Println(roots[998_001])
	// Output: 999
}
