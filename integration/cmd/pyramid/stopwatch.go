package main

import (
	"fmt"
	"time"

	"example.com/weft.git/integration/cmd/pyramid/internal/kernels"
)

// sampleEvery keeps the twins from taking most of the run. It is prime, so that
// the samples do not line up with the tiles.
const sampleEvery = 7

// A stopwatch times the ISPC kernels, and on some calls their Go twins too.
type stopwatch struct {
	twin                 kernels.Set
	calls                int
	all, sampled, scalar time.Duration
}

// around returns kernels that call and time those of ispc.
func (s *stopwatch) around(ispc kernels.Set) kernels.Set {
	measure := func(call func(kernels.Set)) {
		sample := s.calls%sampleEvery == 0
		s.calls++
		start := time.Now()
		call(ispc)
		took := time.Since(start)
		if s.all += took; sample {
			call(s.twin) // writes the same pixels again
			s.sampled += took
			s.scalar += time.Since(start) - took
		}
	}
	return kernels.Set{
		Mandelbrot: func(out []uint32, w, h, left, top int32, step float32, palette []uint32) {
			measure(func(k kernels.Set) { k.Mandelbrot(out, w, h, left, top, step, palette) })
		},
		Halve: func(out []uint32, stride int32, in []uint32, w, h int32) {
			measure(func(k kernels.Set) { k.Halve(out, stride, in, w, h) })
		},
	}
}

func (s *stopwatch) String() string {
	switch {
	case !kernels.Target().Available():
		return "scalar Go; SIMD needs cgo, and except on Linux also ispc and: go generate ./integration/cmd/pyramid/..."
	case s.calls == 0:
		return fmt.Sprintf("%v, not needed for one pixel", kernels.Target())
	}
	return fmt.Sprintf("%v for %v, %.1f times as fast as scalar Go (%v against %v on 1 call in %d)",
		kernels.Target(), round(s.all), s.scalar.Seconds()/s.sampled.Seconds(), round(s.sampled), round(s.scalar), sampleEvery)
}

func round(d time.Duration) time.Duration { return d.Round(10 * time.Microsecond) }
