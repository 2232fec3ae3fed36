package taskpool_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// These time each call on tiny and huge inputs. The comparisons with other
// libraries are in the integration module.

func bySize(b *testing.B, prepare func(n int) func()) {
	for _, n := range []int{1, 10, 100, 1000, 10_000, 100_000, 4_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			run := prepare(n)
			for b.Loop() {
				run()
			}
		})
	}
}

//go:noinline
func axpy(y, x []float32) {
	for i, v := range x {
		y[i] += 3 * v
	}
}

func BenchmarkSerial(b *testing.B) {
	bySize(b, func(n int) func() {
		x, y := make([]float32, n), make([]float32, n)
		return func() { axpy(y, x) }
	})
}

func BenchmarkFor(b *testing.B) {
	bySize(b, func(n int) func() {
		x, y := make([]float32, n), make([]float32, n)
		body := func(_ *taskpool.Worker, lo, hi int) { axpy(y[lo:hi], x[lo:hi]) }
		return func() { taskpool.For(nil, n, body) }
	})
}

func BenchmarkForNested(b *testing.B) {
	bySize(b, func(n int) func() {
		x, y := make([]float32, 16*n), make([]float32, 16*n)
		return func() {
			taskpool.Each(nil, make([]struct{}, n), func(w *taskpool.Worker, i int, _ *struct{}) {
				x, y := x[16*i:], y[16*i:]
				taskpool.For(w, 16, func(_ *taskpool.Worker, lo, hi int) { axpy(y[lo:hi], x[lo:hi]) })
			})
		}
	})
}

func BenchmarkForAfterIdling(b *testing.B) {
	var total time.Duration
	for b.Loop() {
		time.Sleep(2 * time.Millisecond)
		start := time.Now()
		taskpool.For(nil, 1000, func(_ *taskpool.Worker, lo, hi int) {
			for began := time.Now(); time.Since(began) < time.Duration(hi-lo)*time.Microsecond; {
				continue
			}
		})
		total += time.Since(start)
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

func BenchmarkFor3D(b *testing.B) {
	bySize(b, func(n int) func() {
		x, y := make([]float32, 4*n), make([]float32, 4*n)
		return func() {
			taskpool.For3D(nil, 2, 2, n, func(_ *taskpool.Worker, x0, x1, row, z int) {
				at := 4*z + 2*row
				axpy(y[at+x0:at+x1], x[at+x0:at+x1])
			})
		}
	})
}

func BenchmarkForContext(b *testing.B) {
	bySize(b, func(n int) func() {
		return func() {
			_ = taskpool.ForContext(b.Context(), nil, n, func(context.Context, *taskpool.Worker, int) error { return nil })
		}
	})
}

func BenchmarkEach(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]int32, n)
		return func() { taskpool.Each(nil, s, func(_ *taskpool.Worker, _ int, v *int32) { *v++ }) }
	})
}

func BenchmarkMap(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]int32, n)
		return func() { taskpool.Map(nil, s, func(_ *taskpool.Worker, v int32) int32 { return v + 1 }) }
	})
}

func BenchmarkReduce(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]float64, n)
		return func() { sum(nil, s) }
	})
}

func BenchmarkFold(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]int32, n)
		add := func(_ *taskpool.Worker, total int32, lo, hi int) int32 {
			for _, v := range s[lo:hi] {
				total += v
			}
			return total
		}
		return func() { taskpool.Fold(nil, n, func() int32 { return 0 }, add, plus) }
	})
}

func plus(a, b int32) int32 { return a + b }

func BenchmarkFilter(b *testing.B) {
	bySize(b, func(n int) func() {
		s := keys("random", n)
		return func() { taskpool.Filter(nil, s, func(_ *taskpool.Worker, v int64) bool { return v < 0 }) }
	})
}

func BenchmarkScan(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]int32, n)
		return func() { taskpool.Scan(nil, s, plus) }
	})
}

func BenchmarkIndexFunc(b *testing.B) {
	bySize(b, func(n int) func() {
		s := make([]int32, n)
		return func() { taskpool.IndexFunc(nil, s, func(_ *taskpool.Worker, v int32) bool { return v < 0 }) }
	})
}

func BenchmarkMapSeq(b *testing.B) {
	bySize(b, func(n int) func() {
		items := slices.Values(make([]int, n))
		return func() {
			for _, err := range taskpool.MapSeq(b.Context(), nil, items, negate) {
				must(err)
			}
		}
	})
}

// Each sort is timed beside its twin in package slices, with the copying of its input.
func BenchmarkSort(b *testing.B) {
	for _, shape := range []string{"random", "ascending", "descending", "one appended", "some changed", "few values", "alternating", "nearly equal", "all scales"} {
		for name, sort := range map[string]func([]int64){
			"Sort":                  func(s []int64) { taskpool.Sort(nil, s) },
			"SortFunc":              func(s []int64) { taskpool.SortFunc(nil, s, cmp.Compare) },
			"SortStableFunc":        func(s []int64) { taskpool.SortStableFunc(nil, s, cmp.Compare) },
			"slices.Sort":           slices.Sort[[]int64],
			"slices.SortFunc":       func(s []int64) { slices.SortFunc(s, cmp.Compare) },
			"slices.SortStableFunc": func(s []int64) { slices.SortStableFunc(s, cmp.Compare) },
		} {
			b.Run(shape+"/"+name, func(b *testing.B) {
				bySize(b, func(n int) func() {
					input, s := keys(shape, n), make([]int64, n)
					return func() {
						copy(s, input)
						sort(s)
					}
				})
			})
		}
	}
}

func BenchmarkScratch(b *testing.B) {
	bySize(b, func(n int) func() {
		var counts taskpool.Scratch[int]
		s := make([]struct{}, n)
		return func() { taskpool.Each(nil, s, func(w *taskpool.Worker, _ int, _ *struct{}) { *counts.Get(w)++ }) }
	})
}

func BenchmarkGroup(b *testing.B) {
	bySize(b, func(n int) func() {
		return func() {
			var g taskpool.Group
			for range n {
				g.Go(func(*taskpool.Worker) error { return nil })
			}
			_ = g.Wait()
		}
	})
}

func BenchmarkGroupRecursive(b *testing.B) {
	bySize(b, func(n int) func() {
		return func() {
			var g taskpool.Group
			spawnTree(&g, n, func() {})
			_ = g.Wait()
		}
	})
}

func BenchmarkLaunch(b *testing.B) {
	bySize(b, func(n int) func() {
		p, lines := taskpool.Default(), make([][64]byte, min(n, 4096))
		var h taskapi.Handle
		touch := func(b taskapi.Batch) {
			for i := b.Begin; i < min(b.End, len(lines)); i++ {
				lines[i][0]++
			}
		}
		return func() {
			h = taskapi.Handle{}
			p.Launch(&h, touch, p.Alloc(&h, 32, 16), n, 1, 1)
			p.Sync(h)
		}
	})
}

func BenchmarkFork(b *testing.B) {
	for _, n := range []int{2, 10, 20, 30} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				fib(nil, n)
			}
		})
	}
}

func BenchmarkJoin(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		fibByJoin(nil, 25)
	}
}

func BenchmarkNewAndClose(b *testing.B) {
	for b.Loop() {
		p, err := taskpool.New(taskpool.Options{})
		if err != nil {
			b.Fatal(err)
		}
		p.Close()
	}
}
