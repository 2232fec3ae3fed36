package block

import (
	"math/bits"

	"example.com/weft.git/gccore/internal/raw"
)

// A block's free map has a bit for each word that can be allocated, and a run of such words is
// a hole. Holes are exact to the word, so the place of a single dead object can be used again.
// With lines of a fixed size, small objects that die at random would free next to nothing.
//
// The map is kept apart from the marks, so it stays valid while those are being rebuilt.

const (
	// minHole is the size of the shortest hole. Shorter gaps are not worth finding.
	minHole = 4 * raw.WordSize
	// A hole is short if it is less than this, the size of a line in the Immix paper.
	longHole = 256
	// HoleClasses is how many classes there are of holes that are shorter than a block: four for
	// each power of two. A block has the class of its longest hole.
	HoleClasses = 40
)

// classOf returns the class of a hole.
func classOf(size int) int {
	octave := bits.Len(uint(size)/minHole) - 1
	return 4*octave + size/(minHole/4<<octave) - 4
}

// ClassFor returns the lowest class whose holes all fit size bytes.
func ClassFor(size int) int {
	if size <= minHole {
		return 0
	}
	return classOf(size-raw.WordSize) + 1
}

func (b Block) freeMap() *Marks { return raw.At[Marks](raw.AddrOf(b.Marks()) + Size) }

// FreeAll makes the whole block one hole.
func (b Block) FreeAll() { *b.freeMap() = allSet }

// Occupy takes size bytes from a on out of the free map.
func Occupy(a raw.Addr, size int) {
	clearBits(&Of(a).freeMap()[a%Size/MarkSpan], uint(a/raw.WordSize)%64, uint(size)/raw.WordSize)
}

// NextHole returns the bounds of the first hole of at least size bytes from an address on. Both
// are the block's end if there is none.
func (b Block) NextHole(from raw.Addr, size int) (begin, end raw.Addr) {
	free := b.freeMap()
	for at := uint(from-b.Start()) / raw.WordSize; at < Size/raw.WordSize; {
		first := free.next(at, 0)
		if at = free.next(first, allBits); int(at-first)*raw.WordSize >= size {
			return b.Start() + raw.Addr(first*raw.WordSize), b.Start() + raw.Addr(at*raw.WordSize)
		}
	}
	return b.End(), b.End()
}

// Holes yields the bounds of each hole.
func (b Block) Holes(yield func(begin, end raw.Addr) bool) {
	for begin, end := b.NextHole(b.Start(), 1); begin < end && yield(begin, end); {
		begin, end = b.NextHole(end, 1)
	}
}

// A HoleSummary describes the holes of a block.
type HoleSummary struct {
	Free  int // bytes
	Class int // if there are any
	Short int // bytes in short holes, whether they were kept or not
	Lost  int // bytes in the gaps that were not kept
}

// TrimHoles takes what is marked out of the free map, and any gap that is then too short to be a
// hole. Short holes go too, unless keepShort is set.
func (b Block) TrimHoles(keepShort bool) (h HoleSummary) {
	free, marks, longest := b.freeMap(), b.Marks(), 0
	if free.Empty() {
		return h
	}
	for i := 0; i < len(free); i += 4 {
		f, m := (*[4]uint64)(free[i:]), (*[4]uint64)(marks[i:])
		f[0], f[1], f[2], f[3] = f[0]&^m[0], f[1]&^m[1], f[2]&^m[2], f[3]&^m[3]
	}
	for begin, end := free.next(0, 0), uint(0); begin < Size/raw.WordSize; begin = free.next(end, 0) {
		end = free.next(begin, allBits)
		size := int(end-begin) * raw.WordSize
		if minHole <= size && size < longHole {
			h.Short += size
		}
		if size >= longHole || keepShort && size >= minHole {
			h.Free, longest = h.Free+size, max(longest, size)
		} else {
			h.Lost += size
			Occupy(b.Start()+raw.Addr(begin*raw.WordSize), size)
		}
	}
	h.Class = classOf(max(longest, minHole))
	return h
}
