//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"fmt"
	"testing"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func BenchmarkWith(b *testing.B) {
	s := ispcbridge.Shortcut(nil)
	values := make([]float32, 64)
	for b.Loop() {
		ispcbridge.With(s, func() { kernels.Scale(values, 64, 1) })
	}
}

type namedSystem struct {
	name  string
	tasks taskapi.TaskSystem
}

func benchedSystems() []namedSystem {
	return []namedSystem{{"default", nil}, {"pool", taskpool.Default()}, {"serial", taskapi.Serial{}}}
}

func BenchmarkFib(b *testing.B) {
	for _, system := range benchedSystems() {
		b.Run(system.name, func(b *testing.B) {
			defer ispcbridge.Install(ispcbridge.Install(system.tasks))
			for b.Loop() {
				kernels.Fib(20)
			}
		})
	}
}

func BenchmarkScale(b *testing.B) {
	for _, system := range benchedSystems() {
		for _, n := range []int32{1 << 6, 1 << 14, 1 << 17, 1 << 22} {
			b.Run(fmt.Sprint(system.name, "/", n), func(b *testing.B) {
				defer ispcbridge.Install(ispcbridge.Install(system.tasks))
				values := ispcbridge.MakeAligned[float32](int(n), 64)
				for b.Loop() {
					kernels.Scale(values, n, 1)
				}
			})
		}
	}
}

func BenchmarkCallback(b *testing.B) {
	for b.Loop() {
		kernels.Mix(1, 2, 3, true)
	}
}

func BenchmarkManyCallers(b *testing.B) {
	for _, n := range []int32{1 << 6, 1 << 17} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetParallelism(8)
			b.RunParallel(func(pb *testing.PB) {
				values := ispcbridge.MakeAligned[float32](int(n), 64)
				for pb.Next() {
					kernels.Scale(values, n, 1)
				}
			})
		})
	}
}

func BenchmarkLoopOfLaunches(b *testing.B) {
	for _, n := range []int32{10, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				kernels.SumLaunches(n, 1)
			}
		})
	}
}
