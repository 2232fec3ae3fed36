package gccore

import (
	"errors"
	"fmt"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/image"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
)

// Restore makes the heap a clone of the one that an image was captured from, and returns the
// image's roots. The heap may have any options, and must have no live object, as after [New]
// or [Heap.Reset]. An error leaves it so. It may collect.
//
// Set the heap up first, by the code that set up the original: it needs the same layouts, hosts
// and hook, in the same order. Restore defines any that are left if they have no callback, such
// as those of a guest's own types, and [Heap.Layout] gives them.
func (m *Mutator) Restore(im *Image) ([]Ref, error) {
	if err := m.heap.matchLayouts(im.layouts); err != nil {
		return nil, err
	}
	roots := make([]Ref, len(im.roots))
	defer m.Scope().Close()
	locals := m.rootAll(roots)
	restore := func(p *pause) error { return p.restore(im, locals) }
	err := m.leadOrFail(restore)
	for errors.Is(err, errDeathsFirst) {
		m.reportAndAwaitDeaths(block.Unlimited)
		err = m.leadOrFail(restore)
	}
	if err != nil {
		return nil, err
	}
	for i, l := range locals {
		roots[i] = l.Get()
	}
	return roots, nil
}

var errDeathsFirst = errors.New("gccore: OnDeath has yet to get the heap's earlier values")

// A layoutImage is all that two heaps must agree on about a layout.
type layoutImage struct {
	name                    string
	slots, bytes            int
	encoding                Encoding
	callback, host, pinning bool
}

func (l *Layout) image() layoutImage {
	info := (*l.heap.layouts.Load())[l.id]
	return layoutImage{info.Name, l.slots, l.bytes, info.Encoding, info.Scan != nil, info.IsHost(), info.Pinning}
}

func (h *Heap) matchLayouts(layouts []layoutImage) (err error) {
	for i, want := range layouts {
		id := object.LayoutID(i + 1)
		l := h.Layout(id)
		if l == nil && (want.callback || want.host) {
			return fmt.Errorf("gccore: define %q before Restore; it is layout %d of the image", want.name, id)
		}
		if l == nil {
			if l, err = h.Define(LayoutSpec{Name: want.name, Slots: want.slots, Bytes: want.bytes, Encoding: want.encoding}); err != nil {
				return err
			}
		}
		if have := l.image(); have != want || l.id != id {
			return fmt.Errorf("gccore: layout %d is %+v in the image, and %+v in this heap", id, want, have)
		}
	}
	return nil
}

// restore is a full collection whose survivors come from an image: it marks the memory that
// they take, and has the spaces sweep. So a plan needs to know nothing of images.
func (p *pause) restore(im *Image, roots []Local) error {
	h := p.heap
	if h.pace.Collects && (h.stats.Collections > 0 || h.pool.Usage().Used > 0) {
		p.collectAsked(pacer.Order{Depth: pacer.Full})
	}
	if h.pool.Usage().Used > 0 {
		return errors.New("gccore: Restore needs a heap with no objects; allocate after it, or Reset first")
	}
	if h.awaitsOnDeath() {
		return errDeathsFirst
	}
	charges, err := h.chargesFor(im)
	if err != nil {
		return err
	}
	if h.pace.Collects {
		h.stats.Allocated += h.allocated()
		h.pool.Allow(block.Unlimited, 1, 0)
		defer h.repace(pacer.Order{}, pacer.Outcome{Depth: pacer.Full, Swept: true, Survived: im.Size()})
	}

	err = h.unpack(im, charges, roots)
	if h.pace.Collects || err != nil {
		for _, s := range h.spaces {
			s.Sweep()
		}
	}
	return err
}

// chargesFor returns the bytes that an image takes besides its objects, if the heap has its hosts
// and hook.
func (h *Heap) chargesFor(im *Image) (charges int, err error) {
	if im.hook != nil {
		if charges, err = im.hook.Check(h.hook); err != nil {
			return 0, err
		}
	}
	for i, values := range im.hosts {
		bytes, ok := values.chargesIn(h.hosts[i])
		if !ok {
			return 0, fmt.Errorf("gccore: host %q has another type than in the image", h.LayoutName(h.hosts[i].ID()))
		}
		charges += bytes
	}
	return charges + im.listed*refEntrySize, nil
}

func (h *Heap) allocSegments(segments []image.Segment) (starts []raw.Addr, ok bool) {
	starts = make([]raw.Addr, len(segments))
	for i, s := range segments {
		// It poses as a wide object, since a plan may keep small ones in cells of one size.
		request := plan.Request{Size: max(s.Size, raw.MaxSmall+raw.WordSize), Immortal: s.Immortal}
		if starts[i] = h.plan.Alloc(new(space.Buffers), request).Start; starts[i] == 0 {
			return starts, false
		}
	}
	return starts, true
}

// unpack leaves nothing marked if it fails.
func (h *Heap) unpack(im *Image, charges int, roots []Local) error {
	var starts []raw.Addr
	ok := h.pool.InDyingRoom(func() (ok bool) { // under a limit, few values are still dying by now
		starts, ok = h.allocSegments(im.objects.Segments)
		return ok
	})
	if !ok || h.pool.Usage().Spare < charges {
		return h.noRoom(im.Size() + charges)
	}
	// The objects come first, since a callback may read what visit returns.
	placement := im.objects.Place(starts)
	placement.Unpack()
	layouts, locate := *h.layouts.Load(), placement.Locate
	for _, o := range im.scanned {
		layouts.Of(raw.Addr(o)).Scan(locate(o), locate)
	}
	defer h.dropCopies()
	if err := h.cloneHosts(im, charges, locate); err != nil {
		return err
	}

	for i, s := range im.objects.Segments {
		h.adopt(s, starts[i])
	}
	for _, o := range im.scanned {
		if layouts.Of(raw.Addr(o)).Pinning {
			h.pinners.add(locate(o))
		}
	}
	for _, t := range h.hosts {
		t.attachCopies()
	}
	h.pinners.list.Promote()
	h.immortals.Promote()
	if im.hook != nil {
		im.hook.Restore(h.hook, locate)
	}
	for i, r := range im.roots {
		roots[i].Set(locate(r))
	}
	return nil
}

// cloneHosts holds the room for the copies while it makes them. They are charged once attached.
func (h *Heap) cloneHosts(im *Image, charges int, locate func(Ref) Ref) error {
	h.pool.Hold(charges)
	defer h.pool.Reserve(-charges)
	for i, values := range im.hosts {
		if err := values.cloneTo(h.hosts[i], locate); err != nil {
			return err
		}
	}
	return nil
}

// adopt marks a segment for the sweep, and looks at its objects only if the heap has to know each.
func (h *Heap) adopt(s image.Segment, start raw.Addr) {
	if s.Size > block.MaxRun {
		space.MarkExtent(raw.ObjectAt(start))
	} else {
		block.Mark(start, s.Size, false)
	}
	if h.pace.Generational && h.verifier == nil && !s.Immortal {
		return
	}
	space.EachInRow(func(o raw.Addr) {
		if !h.pace.Generational {
			o.SetHeader(o.Header() &^ raw.Watched)
		}
		if h.verifier != nil {
			h.verifier.Add(o)
		}
		if s.Immortal {
			h.addImmortal(Ref(o))
		}
	})(start, start+raw.Addr(s.Size))
}
