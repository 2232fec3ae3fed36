//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"context"
	"fmt"
	"time"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/ispcbridge/internal/kernels/instrumented"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func Example() {
	values := []float32{1, 2, 3, 4}

	// A generated function needs no set-up: its tasks run on the default pool.
	kernels.Scale(values, 4, 10)

	// This call's tasks run on another system.
	ispcbridge.With(taskapi.Serial{}, func() {
		kernels.Scale(values, 4, 0.5)
	})

	fmt.Println(values)
	// Output: [5 10 15 20]
}

func ExampleInstall() {
	pool, err := taskpool.New(taskpool.Options{Workers: 3})
	if err != nil {
		panic(err)
	}
	defer pool.Close()

	previous := ispcbridge.Install(ispcbridge.Shortcut(pool))
	defer ispcbridge.Install(previous)

	fmt.Println(kernels.Fib(20), "on", ispcbridge.ThreadCount(), "threads")
	// Output: 6765 on 4 threads
}

func ExampleWithContext() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()

	values := make([]float32, 1<<20)
	err := ispcbridge.WithContext(ctx, func() {
		for { // until a kernel is stopped
			kernels.Scale(values, 1<<20, 2)
		}
	})
	fmt.Println(err)
	// Output: context deadline exceeded
}

func ExampleLanes() {
	ispcbridge.ResetLanes()
	instrumented.DoubleFirsts(make([]int32, 400), 100)
	fmt.Print(ispcbridge.Lanes())
	// Output:
	// LINE             CALLS  LANES ON  ALL OFF  NOTE
	// quarter.ispc:1   100    25.0%     0        function entry
	// quarter.ispc:1   100    25.0%     0        return: uniform control flow
	// quarter.ispc:4   100    100.0%    0        function entry
	// quarter.ispc:5   100    25.0%     0        if: expr mixed, true statements
	// quarter.ispc:6   100    25.0%     0        gather
	// quarter.ispc:6   100    25.0%     0        scatter
	// quarter.ispc:11  1      100.0%    0        function entry
}
