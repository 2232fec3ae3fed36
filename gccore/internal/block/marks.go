package block

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
)

// The mark bitmap has a bit for each word of a chunk. A first visit sets the bit of
// an object's header, and by the end of a trace the bits of its whole extent are
// set. So the bitmap alone says which memory is in use, and a sweep reads no object.
//
// Sweeping clears the marks, and a block that is not lent has none.

// MarkSpan is the number of bytes that one word of marks stands for.
const MarkSpan = 64 * raw.WordSize

// Marks are those of one block, or any other bitmap of its words.
type Marks [Size / MarkSpan]uint64

// MarkWord returns the word that has the mark of a, and the bit's position.
func MarkWord(a raw.Addr) (*uint64, uint) {
	const byteSpan = MarkSpan / raw.WordSize
	return raw.At[uint64](a&^(ChunkSize-1) | a/byteSpan&(Size-raw.WordSize)), uint(a/raw.WordSize) % 64
}

// Marked reports whether the word at a is marked. A worker that must be the only one
// to see a mark change confirms it with an atomic operation.
//
//go:norace
func Marked(a raw.Addr) bool {
	word, bit := MarkWord(a)
	return *word>>bit&1 != 0
}

// Mark marks size bytes from a on, which may not be zero. If shared is set, other threads may be
// marking the memory around them.
//
//go:norace
func Mark(a raw.Addr, size int, shared bool) {
	word, bit := MarkWord(a)
	mask, end := allBits<<bit, bit+uint(size)/raw.WordSize
	if end > 64 {
		SetMarks(word, mask, shared)
		for word, mask = wordAfter(word), allBits; end > 128; end -= 64 {
			*word = allBits // no other object has a bit in it
			word = wordAfter(word)
		}
	}
	SetMarks(word, mask&(allBits>>(-end%64)), shared)
}

const allBits = ^uint64(0)

func wordAfter(word *uint64) *uint64 { return raw.At[uint64](raw.AddrOf(word) + raw.WordSize) }

// SetMarks sets bits that were seen clear, and reports false if another thread has set them since.
//
//go:norace
func SetMarks(word *uint64, mask uint64, shared bool) bool {
	if shared {
		return atomic.OrUint64(word, mask)&mask == 0
	}
	*word |= mask
	return true
}

// Unmark clears the marks of size bytes from a on.
func Unmark(a raw.Addr, size int) {
	word, bit := MarkWord(a)
	clearBits(word, bit, uint(size)/raw.WordSize)
}

func clearBits(word *uint64, bit, n uint) {
	mask, end := allBits<<bit, bit+n
	for ; end > 64; end -= 64 {
		*word &^= mask
		word, mask = wordAfter(word), allBits
	}
	*word &^= mask & (allBits >> (-end % 64))
}

// Marks returns the block's part of the bitmap.
func (b Block) Marks() *Marks {
	word, _ := MarkWord(raw.Addr(b))
	return raw.At[Marks](raw.AddrOf(word))
}

// NextMarked returns the first marked word of the block from a on, or the block's end.
func (b Block) NextMarked(a raw.Addr) raw.Addr {
	return b.Start() + raw.Addr(b.Marks().next(uint(a-b.Start())/raw.WordSize, 0)*raw.WordSize)
}

// next returns the first bit from i on that differs from those of same, or the number of bits.
func (m *Marks) next(i uint, same uint64) uint {
	for word, mask := i/64, allBits<<(i%64); word < uint(len(m)); word, mask = word+1, allBits {
		if rest := (m[word] ^ same) & mask; rest != 0 {
			return 64*word + uint(bits.TrailingZeros64(rest))
		}
	}
	return 64 * uint(len(m))
}

// Empty reports whether nothing is marked.
func (m *Marks) Empty() bool { return *m == Marks{} }

// Full reports whether all is marked.
func (m *Marks) Full() bool { return *m == allSet }

var allSet = Marks(slices.Repeat([]uint64{allBits}, len(Marks{})))

// Bytes returns how many bytes are marked.
func (m *Marks) Bytes() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n * raw.WordSize
}
