package taskpool_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"example.com/weft.git/taskpool"
)

func ExampleSort() {
	widths := []float64{2.5, -1, 0.75}
	taskpool.Sort(nil, widths)
	fmt.Println(widths)
	// Output: [-1 0.75 2.5]
}

func ExampleSortFunc() {
	fibres := []string{"silk", "Wool", "flax"}
	taskpool.SortFunc(nil, fibres, func(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) })
	fmt.Println(fibres)
	// Output: [flax silk Wool]
}

func ExampleSortStableFunc() {
	fibres := []string{"cotton", "wool", "linen", "silk"}
	taskpool.SortStableFunc(nil, fibres, func(a, b string) int { return len(a) - len(b) })
	fmt.Println(fibres)
	// Output: [wool silk linen cotton]
}

// Each worker fills a histogram of its own.
func ExampleFold() {
	text := bytes.Repeat([]byte("warp and weft "), 1000)
	counts := taskpool.Fold(nil, len(text),
		func() []int { return make([]int, 256) },
		func(_ *taskpool.Worker, counts []int, lo, hi int) []int {
			for _, c := range text[lo:hi] {
				counts[c]++
			}
			return counts
		},
		func(into, from []int) []int {
			for c, n := range from {
				into[c] += n
			}
			return into
		})
	fmt.Println(counts['w'], counts['t'])
	// Output: 2000 1000
}

func ExampleFilter() {
	fmt.Println(taskpool.Filter(nil, []int{3, 4, 7, 10}, func(_ *taskpool.Worker, v int) bool { return v%2 == 0 }))
	// Output: [4 10]
}

// The lengths of records become the offsets at which they end.
func ExampleScan() {
	lengths := []int{5, 2, 8}
	taskpool.Scan(nil, lengths, func(a, b int) int { return a + b })
	fmt.Println(lengths)
	// Output: [5 7 15]
}

func ExampleFind() {
	data := append(make([]byte, 100_000), "\n\n"...)
	fmt.Println(taskpool.Find(nil, len(data), func(_ *taskpool.Worker, lo, hi int) int {
		return bytes.IndexByte(data[lo:hi], '\n')
	}))
	// Output: 100000
}

func ExampleIndexFunc() {
	lines := []string{"ok", "error: jammed", "error: torn"}
	fmt.Println(taskpool.IndexFunc(nil, lines, func(_ *taskpool.Worker, line string) bool {
		return strings.HasPrefix(line, "error")
	}))
	// Output: 1
}

func ExampleContainsFunc() {
	fmt.Println(taskpool.ContainsFunc(nil, []int{3, -4, 7}, func(_ *taskpool.Worker, v int) bool { return v < 0 }))
	// Output: true
}

func ExampleMapContext() {
	parse := func(_ context.Context, _ *taskpool.Worker, field string) (int, error) { return strconv.Atoi(field) }
	fmt.Println(taskpool.MapContext(context.Background(), nil, []string{"1", "20", "300"}, parse))
	// Output: [1 20 300] <nil>
}

func ExampleMapSeq() {
	parse := func(_ context.Context, _ *taskpool.Worker, field string) (int, error) { return strconv.Atoi(field) }
	for n, err := range taskpool.MapSeq(context.Background(), nil, strings.FieldsSeq("1 20 many 4000"), parse) {
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(n)
	}
	// Output:
	// 1
	// 20
	// strconv.Atoi: parsing "many": invalid syntax
}
