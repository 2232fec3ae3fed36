package main

import (
	"context"
	"image"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/cmd/pyramid/internal/kernels"
	"example.com/weft.git/refproc"
)

// A cache computes tiles on demand, and keeps them for as long as its heap has room.
type cache struct {
	source
	kernels   kernels.Set
	computed  int
	onCompute func()

	m      *gccore.Mutator
	layout *gccore.Layout
	refs   *refproc.Processor
	soft   map[key]*gccore.Global // each holds a soft reference to a tile's object
}

// A tile is a pinned object, with two views of its payload.
type tile struct {
	object gccore.Ref
	pixels []uint32
	image  *image.NRGBA
}

func newCache(src source, set kernels.Set, options gccore.Options) (c *cache, err error) {
	heap, err := gccore.New(options)
	if err != nil {
		return nil, err
	}
	c = &cache{source: src, kernels: set, onCompute: func() {}, soft: map[key]*gccore.Global{}}
	if c.layout, err = heap.Define(gccore.LayoutSpec{Name: "tile"}); err != nil {
		return nil, err
	}
	if c.refs, err = refproc.New(heap, refproc.Options{}); err != nil {
		return nil, err
	}
	c.m, err = heap.NewMutator("pyramid")
	return c, err
}

func (c *cache) close() {
	c.m.Close()
	c.m.Heap().Close()
}

func (c *cache) cleared() int { return c.refs.Cleared(refproc.Soft) }

// get returns a tile, which the caller must release.
func (c *cache) get(ctx context.Context, k key) (tile, error) {
	if err := context.Cause(ctx); err != nil {
		return tile{}, err
	}
	area := c.area(k)
	if handle := c.soft[k]; handle != nil {
		if o, ok := c.refs.Get(handle.Get()); ok {
			return c.pin(o.Ref(), area)
		}
		c.forget(k)
	}

	o, err := c.m.AllocSized(c.layout, 0, 4*area.Dx()*area.Dy())
	if err != nil {
		return tile{}, err
	}
	t, err := c.pin(o, area)
	if err != nil {
		return tile{}, err
	}
	if err := c.compute(ctx, k, t); err != nil {
		return tile{}, err
	}
	reference, err := c.refs.NewReference(c.m, refproc.Soft, gccore.Word(t.object))
	if err == nil {
		c.soft[k], err = c.m.NewGlobal(reference)
	}
	return t, err
}

func (c *cache) pin(o gccore.Ref, area image.Rectangle) (tile, error) {
	view := &image.NRGBA{Pix: o.Bytes(), Stride: 4 * area.Dx(), Rect: area}
	return tile{o, object.Payload[uint32](o), view}, c.m.Pin(o)
}

func (c *cache) release(t tile) { c.m.Unpin(t.object) }

// forget drops the entry of a tile that is gone, or will not be asked for again.
func (c *cache) forget(k key) {
	if handle := c.soft[k]; handle != nil {
		handle.Release()
		delete(c.soft, k)
	}
}

// compute fills t from the source, or a quarter at a time from its children.
func (c *cache) compute(ctx context.Context, k key, t tile) error {
	c.computed++
	c.onCompute()
	if k.level == c.top() {
		c.fill(t, t.image.Rect)
	}
	stride := t.image.Rect.Dx()
	for _, ck := range c.children(k) {
		child, err := c.get(ctx, ck)
		if err != nil {
			return err
		}
		quarter, size := t.pixels[tileSize/2*(ck.row%2*stride+ck.col%2):], child.image.Rect.Size()
		c.kernels.Halve(quarter, int32(stride), child.pixels, int32(size.X), int32(size.Y))
		c.release(child)
	}
	return nil
}
