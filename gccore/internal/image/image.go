// Package image packs the objects of a heap into Go memory, and unpacks them into other heaps.
//
// An image holds whole objects, which refer to each other by their addresses in it. So
// unpacking is a copy, and an addition to each word that a bitmap names. No heap has those
// addresses while the image lives, so a reference that has been translated is never taken for
// one that has not.
package image

import (
	"math/bits"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
	"example.com/weft.git/gccore/object"
)

// An Image is a set of objects. It does not change once it has been packed.
type Image struct {
	Segments []Segment

	words []object.Word
	refs  []uint64 // a bit for each of the words, set if it is a slot that holds a reference
}

// A Segment is objects end to end, which a heap takes as one allocation. It fits in a chunk,
// unless it is a single object.
type Segment struct {
	Size     int
	Immortal bool
	offset   int // in the image; a multiple of block.Size
}

// Size returns the bytes of the objects.
func (im *Image) Size() (bytes int) {
	for _, s := range im.Segments {
		bytes += s.Size
	}
	return bytes
}

// offset returns where in the image r is, if it is.
func (im *Image) offset(r object.Ref) (offset int, ok bool) {
	offset = int(raw.Addr(r) - im.base())
	return offset, uint(offset) < uint(len(im.words)*raw.WordSize)
}

func (im *Image) base() raw.Addr { return raw.AddrOf(&im.words[0]) }

// Contains reports whether r is an address in the image.
func (im *Image) Contains(r object.Ref) bool {
	_, ok := im.offset(r)
	return ok
}

// A Placement says where the segments of an image go in one heap.
type Placement struct {
	image  *Image
	starts []raw.Addr
	shifts []object.Word // what to add to an address, for each block's worth of the image
}

// Place returns the placement that has each segment at its start.
func (im *Image) Place(starts []raw.Addr) *Placement {
	p := &Placement{im, starts, make([]object.Word, 0, len(im.words)*raw.WordSize/block.Size+1)}
	for i, s := range im.Segments {
		for len(p.shifts)*block.Size < s.offset+s.Size {
			p.shifts = append(p.shifts, object.Word(starts[i]-im.base()-raw.Addr(s.offset)))
		}
	}
	return p
}

// Locate returns where an object of the image goes, and any other Ref as it is.
func (p *Placement) Locate(r object.Ref) object.Ref {
	if offset, ok := p.image.offset(r); ok {
		return r + object.Ref(p.shifts[offset/block.Size])
	}
	return r
}

// Unpack writes the objects. What their layouts' callbacks scan is left to the caller.
func (p *Placement) Unpack() {
	const piece = block.Size / raw.WordSize // stays in the cache between the two passes
	im := p.image
	for i, s := range im.Segments {
		vmem.Populate(p.starts[i], s.Size)
		to, first := raw.Slice[object.Word](p.starts[i], s.Size/raw.WordSize), s.offset/raw.WordSize
		for at := 0; at < len(to); at += piece {
			n := copy(to[at:], im.words[first+at:min(first+at+piece, len(im.words))])
			p.shift(to[at:], im.refs[(first+at)/64:][:(n+63)/64])
		}
	}
}

func (p *Placement) shift(words []object.Word, refs []uint64) {
	base, shifts := object.Ref(p.image.base()), p.shifts
	for i, set := range refs {
		for ; set != 0; set &= set - 1 {
			w := &words[64*i+bits.TrailingZeros64(set)]
			*w += shifts[(w.Ref()-base)/block.Size]
		}
	}
}
