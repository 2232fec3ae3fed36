package taskapi_test

import (
	"fmt"

	"example.com/weft.git/taskapi"
)

func Example() {
	var system taskapi.TaskSystem = taskapi.NewGoroutines(0)

	squares := make([]int, 8)
	var h taskapi.Handle
	system.Launch(&h, func(b taskapi.Batch) {
		for i := b.Begin; i < b.End; i++ {
			squares[i] = i * i
		}
	}, nil, len(squares), 1, 1)
	system.Sync(h)

	fmt.Println(squares)
	// Output: [0 1 4 9 16 25 36 49]
}
