// Package kernels has pyramid's two kernels in ISPC, and their scalar twins in Go.
//
// The twins match bit for bit because neither side fuses a multiply with an add:
// ISPC is told not to, and in Go a float32 conversion forbids it.
package kernels

//go:generate go tool ispcgen kernels.ispc -- --opt=disable-fma --wno-perf
//go:generate go tool ispcgen -goos linux -goarch arm64 kernels.ispc -- --opt=disable-fma --wno-perf

import "example.com/weft.git/taskapi"

// A Set is one implementation of the kernels.
type Set struct {
	Mandelbrot func(out []uint32, w, h, left, top int32, step float32, palette []uint32)
	Halve      func(out []uint32, stride int32, src []uint32, w, h int32)
}

// ISPC returns the ISPC kernels, which launch on the bridge's task system.
func ISPC() Set { return Set{Mandelbrot, Halve} }

// Go returns the twins, which launch on tasks.
func Go(tasks taskapi.TaskSystem) Set { return Set{twins{tasks}.mandelbrot, twins{tasks}.halve} }

type twins struct{ tasks taskapi.TaskSystem }

func (t twins) eachPixel(w, h int32, f func(x, y int32)) {
	var handle taskapi.Handle
	t.tasks.Launch(&handle, func(b taskapi.Batch) {
		for y := b.Begin; y < b.End; y++ {
			for x := range w {
				f(x, int32(y))
			}
		}
	}, nil, int(h), 1, 1)
	t.tasks.Sync(handle)
}

func (t twins) mandelbrot(out []uint32, w, h, left, top int32, step float32, palette []uint32) {
	t.eachPixel(w, h, func(x, y int32) {
		cr, ci := float32(float32(left+x)*step)-2.25, float32(float32(top+y)*step)-1.5
		var zr, zi float32
		n := 0
		for ; n < 255 && float32(zr*zr)+float32(zi*zi) <= 4; n++ {
			zr, zi = float32(zr*zr)-float32(zi*zi)+cr, float32(2*zr*zi)+ci
		}
		out[y*w+x] = palette[n]
	})
}

func (t twins) halve(out []uint32, stride int32, src []uint32, w, h int32) {
	t.eachPixel((w+1)/2, (h+1)/2, func(x, y int32) {
		var sum [3]uint32
		var alpha uint32
		for i := range int32(4) {
			pixel := src[min(2*y+i/2, h-1)*w+min(2*x+i%2, w-1)]
			alpha += pixel >> 24
			for c := range sum {
				sum[c] += (pixel >> (8 * c) & 255) * (pixel >> 24)
			}
		}
		pixel := (alpha + 2) / 4 << 24
		for c := range sum {
			pixel |= uint32(float32(sum[c])/float32(max(alpha, 1))+0.5) << (8 * c)
		}
		out[y*stride+x] = pixel
	})
}
