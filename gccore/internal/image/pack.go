package image

import (
	"cmp"
	"slices"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/layout"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/vmem"
	"example.com/weft.git/gccore/object"
)

// A Packing is an image that is being made, and knows the originals of its objects.
type Packing struct {
	*Image
	// Stray, if not Nil, is a reference that leads to none of the objects.
	Stray object.Ref

	copies []placed // in the order of their originals
}

type placed struct {
	original raw.Addr
	offset   int // of the copy's header
}

// Pack copies the objects that each names, of a heap that is stopped. The copies are old, and
// watched. What their layouts' callbacks scan is left to the caller.
func Pack(each func(func(object.Ref)), immortal map[object.Ref]bool, layouts layout.Table) *Packing {
	p := &Packing{Image: new(Image)}
	each(func(o object.Ref) { p.copies = append(p.copies, placed{original: raw.Addr(o)}) })

	end := 0
	for _, immortals := range [...]bool{true, false} {
		for i := range p.copies {
			if c := &p.copies[i]; immortal[object.Ref(c.original)] == immortals {
				end = p.arrange(c, end, immortals)
			}
		}
	}
	// Not before, or the image would depend on where the system put the heap.
	slices.SortFunc(p.copies, func(a, b placed) int { return cmp.Compare(a.original, b.original) })
	p.words = make([]object.Word, end/raw.WordSize+1) // so that even an empty image has an address
	p.refs = make([]uint64, len(p.words)/64+1)
	for _, c := range p.copies {
		p.fill(c, layouts.Of(c.original))
	}
	return p
}

// arrange gives c its place after the copies that end at end, and returns the new end.
func (p *Packing) arrange(c *placed, end int, immortal bool) int {
	start, size := c.original.Extent()
	size += space.Growth(c.original.Header())
	if n := len(p.Segments); n == 0 || p.Segments[n-1].Immortal != immortal || p.Segments[n-1].Size+size > block.MaxRun {
		end = vmem.RoundUp(end, block.Size)
		p.Segments = append(p.Segments, Segment{Immortal: immortal, offset: end})
	}
	p.Segments[len(p.Segments)-1].Size += size
	c.offset = end + int(c.original-start)
	return end + size
}

func (p *Packing) fill(c placed, info *layout.Info) {
	o, to := c.original, p.base()+raw.Addr(c.offset)
	start, size := o.Extent()
	copy(raw.Slice[byte](to-(o-start), size), raw.Slice[byte](start, size))
	to.SetHeader(o.Header()&^raw.AgeBits | raw.Old | raw.Watched)
	space.KeepHash(to, o)
	if info.Scan != nil {
		return
	}
	for i := c.offset/raw.WordSize + 1; i <= c.offset/raw.WordSize+o.Slots(); i++ {
		if child := info.Encoding.Unbox(p.words[i]); child != object.Nil {
			p.words[i] = p.words[i].WithRef(p.CopyOf(child))
			p.refs[i/64] |= 1 << (i % 64)
		}
	}
}

// CopyOf returns the copy of an object. It returns Nil, or a copy, as it is.
func (p *Packing) CopyOf(o object.Ref) object.Ref {
	i, found := slices.BinarySearchFunc(p.copies, raw.Addr(o), func(c placed, o raw.Addr) int { return cmp.Compare(c.original, o) })
	switch {
	case found:
		return object.Ref(p.base()) + object.Ref(p.copies[i].offset)
	case o != object.Nil && !p.Contains(o):
		p.Stray = o
	}
	return o
}

// Pairs yields each object and its copy.
func (p *Packing) Pairs(yield func(original, copied object.Ref) bool) {
	for _, c := range p.copies {
		if !yield(object.Ref(c.original), object.Ref(p.base())+object.Ref(c.offset)) {
			return
		}
	}
}
