package taskpool_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strconv"
	"strings"
	"sync/atomic"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// No range is longer than the buffer.
func ExampleForCapped() {
	text := []byte(strings.Repeat("weft", 100))
	var found atomic.Int32
	taskpool.ForCapped(nil, len(text), 16, func(_ *taskpool.Worker, lo, hi int) {
		var buffer [16]byte
		for i, c := range text[lo:hi] {
			buffer[i] = c - 'a' + 'A'
		}
		found.Add(int32(bytes.Count(buffer[:hi-lo], []byte("W"))))
	})
	fmt.Println(found.Load())
	// Output: 100
}

func ExampleFor2D() {
	const width, height = 4, 3
	var table [height][width]int
	taskpool.For2D(nil, width, height, func(_ *taskpool.Worker, x0, x1, y int) {
		for x := x0; x < x1; x++ {
			table[y][x] = (x + 1) * (y + 1)
		}
	})
	fmt.Println(table)
	// Output: [[1 2 3 4] [2 4 6 8] [3 6 9 12]]
}

// The inner loop is given the worker of the outer loop's task.
func ExampleEach() {
	rows := [][]int{{1, 2}, {3, 4, 5}}
	taskpool.Each(nil, rows, func(w *taskpool.Worker, _ int, row *[]int) {
		taskpool.Each(w, *row, func(_ *taskpool.Worker, _ int, v *int) { *v *= 10 })
	})
	fmt.Println(rows)
	// Output: [[10 20] [30 40 50]]
}

func ExampleMap() {
	fmt.Println(taskpool.Map(nil, []string{"warp", "weft"}, func(_ *taskpool.Worker, s string) string {
		return strings.ToUpper(s)
	}))
	// Output: [WARP WEFT]
}

func ExampleReduce() {
	harmonic := taskpool.Reduce(nil, 1_000_000, func(_ *taskpool.Worker, lo, hi int) (sum float64) {
		for i := lo; i < hi; i++ {
			sum += 1 / float64(i+1)
		}
		return sum
	}, func(a, b float64) float64 { return a + b })
	fmt.Printf("%.6f\n", harmonic)
	// Output: 14.392727
}

func ExampleFork() {
	var fib func(w *taskpool.Worker, n int) int
	fib = func(w *taskpool.Worker, n int) int {
		if n < 2 {
			return n
		}
		a, b := taskpool.Fork(w, fib, n-1, n-2)
		return a + b
	}
	fmt.Println(fib(nil, 25))
	// Output: 75025
}

func ExampleJoin() {
	const text = "over and under"
	var words, letters int
	taskpool.Join(nil,
		func(*taskpool.Worker) { words = len(strings.Fields(text)) },
		func(*taskpool.Worker) { letters = len(text) - strings.Count(text, " ") })
	fmt.Println(words, letters)
	// Output: 3 12
}

func ExampleForContext() {
	fields := []string{"1", "2", "three", "4"}
	numbers := make([]int, len(fields))
	err := taskpool.ForContext(context.Background(), nil, len(fields), func(_ context.Context, _ *taskpool.Worker, i int) (err error) {
		numbers[i], err = strconv.Atoi(fields[i])
		return err
	})
	fmt.Println(err)
	// Output: strconv.Atoi: parsing "three": invalid syntax
}

// Tasks add more tasks as they walk a tree.
func ExampleGroup() {
	children := map[string][]string{"/": {"/bin", "/usr"}, "/usr": {"/usr/lib"}}
	var g taskpool.Group
	var visited atomic.Int32
	var visit func(dir string)
	visit = func(dir string) {
		g.Go(func(*taskpool.Worker) error {
			visited.Add(1)
			for _, child := range children[dir] {
				visit(child)
			}
			return nil
		})
	}
	visit("/")
	err := g.Wait()
	fmt.Println(visited.Load(), err)
	// Output: 4 <nil>
}

// However fast the producer is, at most 64 tasks wait.
func ExampleGroup_LimitBacklog() {
	var g taskpool.Group
	g.LimitBacklog(64)
	var total atomic.Int64
	for i := range int64(10_000) {
		g.Go(func(*taskpool.Worker) error {
			total.Add(i)
			return nil
		})
	}
	err := g.Wait()
	fmt.Println(total.Load(), err)
	// Output: 49995000 <nil>
}

// Each worker fills a histogram of its own, and the caller adds them up.
func ExampleScratch() {
	var histograms taskpool.Scratch[[3]int]
	taskpool.For(nil, 3000, func(w *taskpool.Worker, lo, hi int) {
		histogram := histograms.Get(w)
		for i := lo; i < hi; i++ {
			histogram[i*i%3]++
		}
	})
	var total [3]int
	for histogram := range histograms.All() {
		for i, n := range histogram {
			total[i] += n
		}
	}
	fmt.Println(total)
	// Output: [1000 2000 0]
}

func ExampleNew() {
	pool, err := taskpool.New(taskpool.Options{Workers: 3, Name: "render"})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	fmt.Println(taskpool.Map(pool, []int{1, 2, 3}, func(_ *taskpool.Worker, v int) int { return v * v }))
	fmt.Println(taskapi.ThreadCount(pool), "threads, counting the caller")
	// Output:
	// [1 4 9]
	// 4 threads, counting the caller
}

func ExampleSpread() {
	pool, err := taskpool.New(taskpool.Options{Affinity: taskpool.Spread()})
	if err != nil {
		log.Fatal(err) // such as on a system that cannot pin threads
	}
	defer pool.Close()
	taskpool.For(pool, 1000, func(_ *taskpool.Worker, lo, hi int) { fmt.Println(lo, hi) })
}
