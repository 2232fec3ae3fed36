package block

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
)

// The mark bitmap has a bit for each word of a chunk. A first visit sets the bit of
// an object's header, and by the end of a trace the bits of its whole extent are
// set. So the bitmap alone says which lines are in use and how many bytes live,
// and a sweep reads no object.
//
// Sweeping clears the marks, and a block that is not lent has none.

// MarkSpan is the number of bytes that one word of marks stands for.
const MarkSpan = 64 * raw.WordSize

// Marks are those of one block.
type Marks [Size / MarkSpan]uint64

// MarkWord returns the word that has the mark of a, and the bit's position.
func MarkWord(a raw.Addr) (*uint64, uint) {
	return raw.At[uint64](a&^(ChunkSize-1) | a%ChunkSize/MarkSpan*raw.WordSize), uint(a/raw.WordSize) % 64
}

// Marked reports whether the word at a is marked. A worker that must be the only one
// to see a mark change confirms it with an atomic operation.
//
//go:norace
func Marked(a raw.Addr) bool {
	word, bit := MarkWord(a)
	return *word>>bit&1 != 0
}

// Mark marks size bytes from a on, beside other threads that do the same.
func Mark(a raw.Addr, size int) {
	or := func(word *uint64, mask uint64) { atomic.OrUint64(word, mask) }
	head := min(size, int(-a%MarkSpan))
	whole := (size - head) / MarkSpan
	eachMarkWord(a, head, or)
	a += raw.Addr(head)
	setAll(a, whole)
	eachMarkWord(a+raw.Addr(whole*MarkSpan), (size-head)%MarkSpan, or)
}

// setAll needs no atomic operation, since whoever else writes its words sets bits too.
//
//go:norace
func setAll(a raw.Addr, words int) {
	first, _ := MarkWord(a)
	all := raw.Slice[uint64](raw.AddrOf(first), words)
	for i := range all {
		all[i] = ^uint64(0)
	}
}

var allMarked = Marks(slices.Repeat([]uint64{^uint64(0)}, len(Marks{})))

// Unmark clears the marks of size bytes from a on.
func Unmark(a raw.Addr, size int) {
	eachMarkWord(a, size, func(word *uint64, mask uint64) { *word &^= mask })
}

func eachMarkWord(a raw.Addr, size int, f func(word *uint64, mask uint64)) {
	for n := uint(size) / raw.WordSize; n > 0; {
		word, bit := MarkWord(a)
		here := min(n, 64-bit)
		f(word, ^uint64(0)>>(64-here)<<bit)
		a, n = a+raw.Addr(here)*raw.WordSize, n-here
	}
}

// Marks returns the block's part of the bitmap.
func (b Block) Marks() *Marks {
	word, _ := MarkWord(raw.Addr(b))
	return raw.At[Marks](raw.AddrOf(word))
}

// NextMarked returns the first marked word of the block from a on, or the block's end.
func (b Block) NextMarked(a raw.Addr) raw.Addr {
	for ; a < b.End(); a = a&^(MarkSpan-1) + MarkSpan {
		if word, bit := MarkWord(a); *word>>bit != 0 {
			return a + raw.Addr(bits.TrailingZeros64(*word>>bit))*raw.WordSize
		}
	}
	return b.End()
}

// Empty reports whether nothing is marked.
func (m *Marks) Empty() bool { return *m == Marks{} }

// Bytes returns how many bytes are marked.
func (m *Marks) Bytes() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n * raw.WordSize
}

// FreeLines returns the lines that have no mark.
func (m *Marks) FreeLines() LineSet {
	switch {
	case m.Empty():
		return AllLines()
	case *m == allMarked:
		return LineSet{}
	}
	half := func(words []uint64) (used uint64) {
		for i, word := range words {
			// Adding all ones carries into bit 32 unless the line's 32 marks are zero.
			const ones = 1<<32 - 1
			used |= ((word&ones+ones)>>32 | (word>>32+ones)>>32<<1) << (2 * uint(i) % 64)
		}
		return ^used
	}
	return LineSet{half(m[:len(m)/2]), half(m[len(m)/2:])}
}
