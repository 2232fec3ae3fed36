package main

import (
	"image"
	"math"
	"math/bits"

	"example.com/weft.git/integration/cmd/pyramid/internal/kernels"
)

const tileSize = 256

// A source is the picture at the base of a pyramid.
type source struct {
	name string
	size image.Point
	fill func(t tile, area image.Rectangle)
}

// A key names a tile. Level 0 is one pixel, and each level doubles the one before.
type key struct{ level, col, row int }

// top returns the level that has the source's own size.
func (s source) top() int { return bits.Len(uint(max(s.size.X, s.size.Y) - 1)) }

// area returns a tile's place in its level, which is empty if there is no such tile.
func (s source) area(k key) image.Rectangle {
	shift := s.top() - k.level
	level := image.Rect(0, 0, (s.size.X-1)>>shift+1, (s.size.Y-1)>>shift+1)
	return image.Rect(0, 0, tileSize, tileSize).Add(image.Pt(k.col, k.row).Mul(tileSize)).Intersect(level)
}

// children returns the tiles of the next level that k is a half-size copy of.
func (s source) children(k key) (keys []key) {
	for i := 0; i < 4 && k.level < s.top(); i++ {
		if child := (key{k.level + 1, 2*k.col + i%2, 2*k.row + i/2}); !s.area(child).Empty() {
			keys = append(keys, child)
		}
	}
	return keys
}

// tiles counts k and all the tiles below it.
func (s source) tiles(k key) int {
	n := 1
	for _, child := range s.children(k) {
		n += s.tiles(child)
	}
	return n
}

// workingSet returns a heap size that is enough: a tile for each level on the way
// down to the source, siblings being written, and the heap's own needs.
func (s source) workingSet() int { return (max(s.top()-8, 0) + 6) * 320 << 10 }

func mandelbrot(size int, set kernels.Set) source {
	palette := make([]uint32, 256)
	for n := range 255 {
		t := math.Sqrt(float64(n) / 255)
		r, g, b := 9*(1-t)*t*t*t, 15*(1-t)*(1-t)*t*t, 8.5*(1-t)*(1-t)*(1-t)*t
		palette[n] = 255<<24 | uint32(255*b)<<16 | uint32(255*g)<<8 | uint32(255*r)
	}
	palette[255] = 255 << 24
	return source{"mandelbrot", image.Pt(size, size), func(t tile, area image.Rectangle) {
		set.Mandelbrot(t.pixels, int32(area.Dx()), int32(area.Dy()), int32(area.Min.X), int32(area.Min.Y), 3/float32(size), palette)
	}}
}
