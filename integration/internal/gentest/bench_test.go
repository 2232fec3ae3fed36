//go:build cgo

package gentest_test

import (
	"testing"

	"example.com/weft.git/integration/internal/gentest/bare"
	"example.com/weft.git/integration/internal/gentest/narrow"
	"example.com/weft.git/integration/internal/gentest/plain"
	"example.com/weft.git/integration/internal/gentest/tasks"
)

func BenchmarkCall(b *testing.B) {
	need(b, plain.Target())
	floats, ints, flags := make([]float32, 1), make([]int32, 3), make([]bool, 1)
	image := &plain.Image{Pixels: &floats[0], N: 1}
	for _, c := range []struct {
		name string
		call func()
	}{
		{"bare-cgo", bare.Call},
		{"scalar", func() { plain.Narrow(1) }},
		{"slice", func() { plain.Scale(floats, 1, 1) }},
		{"three-slices", func() { plain.AddImages(ints, ints[1:], ints[2:], 1, 1) }},
		{"bools", func() { plain.Signs(flags, ints, 1) }},
		{"pinned-field", func() { plain.Brighten(image) }},
		{"may-launch", func() { tasks.ScaleIfLong(floats, 1) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.call()
			}
		})
	}
}

func BenchmarkAddressing(b *testing.B) {
	need(b, narrow.Target())
	const n = 2048 // so that all stays in the first cache
	sums, table, indices := make([]float32, n), make([]float32, n), make([]int32, n)
	for i := range indices {
		indices[i] = int32(i * 389 % (n - 3))
	}
	for _, c := range []struct {
		name string
		call func()
	}{
		{"gather/64", func() { plain.Lookup(sums, indices, n, table, n) }},
		{"gather/32", func() { narrow.Lookup(sums, indices, n, table, n) }},
		{"in-order/64", func() { plain.Negate(sums, n) }},
		{"in-order/32", func() { narrow.Negate(sums, n) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.call()
			}
		})
	}
}
