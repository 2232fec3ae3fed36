package gccore

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/weft.git/gccore/internal/image"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

// An Image is the content of a heap at one moment, from which [Mutator.Restore] makes clones.
// It never changes, so any number of goroutines may use it. It is Go memory, counts against
// no limit, and outlives its heap.
type Image struct {
	objects *image.Image
	layouts []layoutImage
	// These Refs are addresses in objects.
	roots   []Ref
	scanned []Ref // by a callback that is not a host's

	listed int // immortal objects, and those whose layout is Pinning
	hosts  []hostImage
	hook   trace.HookImage // nil if the heap had no hook
}

// Size returns the bytes of the image's objects.
func (im *Image) Size() int { return im.objects.Size() }

// Capture collects in full, and returns an image of all objects that are left, with their host
// values and all that the hook holds. Each clone gets the roots back. It has none of the heap's
// other roots, pins or charges, so what only those keep alive is garbage there.
//
// It fails if the heap has a value of a host that is neither Shared nor has a Clone.
func (m *Mutator) Capture(roots ...Ref) (*Image, error) {
	for _, r := range roots {
		if err := m.heap.checkRef(r); err != nil {
			return nil, err
		}
	}
	defer m.Scope().Close()
	locals := m.rootAll(roots)
	var im *Image
	var err error
	if closed := m.withSurvivors(func() { im, err = m.heap.capture(locals) }); closed != nil {
		return nil, closed
	}
	return im, err
}

func (m *Mutator) rootAll(refs []Ref) []Local {
	locals := make([]Local, len(refs))
	for i, r := range refs {
		locals[i] = m.Root(r)
	}
	return locals
}

// capture makes the image of a heap whose survivors are marked.
func (h *Heap) capture(roots []Local) (*Image, error) {
	hook, capturable := h.hook.(trace.CapturableHook)
	if h.hook != nil && !capturable {
		return nil, errors.New("gccore: cannot capture a heap whose hook is no trace.CapturableHook")
	}
	defer h.dropCopies()
	layouts, immortal := *h.layouts.Load(), map[Ref]bool{}
	h.immortals.Each(false, func(o *Ref) { immortal[*o] = true })
	c := image.Pack(h.walk, immortal, layouts)

	im := &Image{objects: c.Image, listed: h.immortals.Len() + h.pinners.list.Len()}
	for _, l := range h.defined {
		im.layouts = append(im.layouts, l.image())
	}
	for _, r := range roots {
		im.roots = append(im.roots, c.CopyOf(r.Get()))
	}
	for o, copied := range c.Pairs {
		if info := layouts.Of(raw.Addr(o)); info.Scan != nil && !info.IsHost() {
			im.scanned = append(im.scanned, copied)
			if err := translate(c, info.Scan, o, copied); err != nil {
				return nil, fmt.Errorf("gccore: cannot capture an object of layout %q: %w", info.Name, err)
			}
		}
	}
	for _, t := range h.hosts {
		if err := t.copyValues(c); err != nil {
			return nil, err
		}
	}
	if capturable {
		im.hook = hook.Capture(c.CopyOf)
	}
	if c.Stray != Nil {
		return nil, foreignError(c.Stray)
	}
	for _, t := range h.hosts {
		im.hosts = append(im.hosts, t.takeCopies())
	}
	return im, nil
}

// translate has scan give a copy the addresses of the image. It leaves the original as it
// was, even if the two turn out to keep their Refs in the same place.
func translate[T any](c *image.Packing, scan ScanFunc[T], original, copied T) (err error) {
	scan(copied, c.CopyOf)
	var originals map[Ref]Ref
	scan(original, func(r Ref) Ref {
		if !c.Contains(r) {
			return r
		}
		if originals == nil {
			originals, err = map[Ref]Ref{}, errors.New("its copy shares a place that holds a Ref")
			for o, copied := range c.Pairs {
				originals[copied] = o
			}
		}
		return originals[r]
	})
	scan(copied, func(r Ref) Ref {
		if r != Nil && !c.Contains(r) {
			err = cmp.Or(err, errors.New("its copy still refers to this heap"))
		}
		return r
	})
	return err
}
