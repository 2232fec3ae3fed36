package raw

import (
	"math/bits"
	"sync/atomic"
)

// A wide object has three words before its header, and a card table after it:
//
//	| payload bytes | hash | slots | header | ... | cards | summary |
//
// The first word has the age [Forwarded], which no live header has, so a walk over
// memory can tell where the header is. There is a card bit for each slot, so that
// the write barrier can remember single slots, and a summary bit for each word of
// cards, so that a collection finds them quickly.

// WidePrefix is the size of what comes before a wide object's header.
const WidePrefix = 3 * WordSize

func bitWords(n int) int { return (n + 63) / 64 }

// WideFootprint returns all the memory that a wide object with these counts takes.
func WideFootprint(slots, bytes int) int {
	return WidePrefix + ObjectSize(slots, bytes) + (bitWords(slots)+bitWords(bitWords(slots)))*WordSize
}

// NewWide makes a wide object in memory that is zero but for its payload.
func NewWide(start Addr, h Header, slots, bytes int) Addr {
	o := start + WidePrefix
	start.Store(uint64(bytes)<<3 | uint64(Forwarded))
	(o - WordSize).Store(uint64(slots))
	o.Publish(h.Sized(slots, bytes) | Wide)
	return o
}

// Extent returns all the memory that the object at a takes.
func (a Addr) Extent() (start Addr, size int) {
	if h := a.Header(); h&Wide == 0 {
		return a, h.SmallSize()
	}
	return a - WidePrefix, WideFootprint(a.Slots(), a.PayloadSize())
}

// ObjectAt returns the object whose extent starts at start.
func ObjectAt(start Addr) Addr {
	if start.Header()&AgeBits == Forwarded {
		return start + WidePrefix
	}
	return start
}

// HashWord returns where an object with [HashStored] keeps its hash.
func (a Addr) HashWord() Addr {
	if h := a.Header(); h&Wide == 0 {
		return a + Addr(h.SmallSize()) - WordSize
	}
	return a - 2*WordSize
}

// Cards is the card table of a wide object.
type Cards struct {
	first Addr
	words uint // before the summary
}

func (c Cards) word(i uint) *atomic.Uint64 { return At[atomic.Uint64](c.first + Addr(i)*WordSize) }

// Cards returns the card table of the wide object at a.
func (a Addr) Cards() Cards {
	slots, bytes := int((a - WordSize).Load()), int((a-WidePrefix).Load()>>3)
	return Cards{a + Addr(slots*WordSize+(bytes+2*WordSize-1)&^(WordSize-1)), (uint(slots) + 63) / 64}
}

// Has reports whether slot i is remembered.
func (c Cards) Has(i int) bool { return c.word(uint(i)/64).Load()>>(uint(i)%64)&1 != 0 }

// Add remembers slot i. Where writes are dense it remembers all 64 slots of the
// word, which spares the rest their atomic operation.
func (c Cards) Add(i int) {
	const dense = 4
	word, bit := c.word(uint(i)/64), uint64(1)<<(uint(i)%64)
	set := word.Load()
	switch {
	case set&bit != 0:
		return
	case set == 0:
		c.word(c.words + uint(i)/4096).Or(1 << (uint(i) / 64 % 64))
	case bits.OnesCount64(set) >= dense:
		bit = ^uint64(0)
	}
	word.Or(bit)
}

// Each calls row with each run of remembered slots, which may reach past the last
// slot. If forget is set, it also clears them. The world must be stopped.
func (c Cards) Each(forget bool, row func(first, n int)) {
	take := func(i int) uint64 {
		plain := At[uint64](c.first + Addr(i)*WordSize)
		set := *plain
		if forget && set != 0 {
			*plain = 0
		}
		return set
	}
	for s := range bitWords(int(c.words)) {
		for groups := take(int(c.words) + s); groups != 0; groups &= groups - 1 {
			group := 64*s + bits.TrailingZeros64(groups)
			for set := take(group); set != 0; set &= set + set&-set {
				skipped := bits.TrailingZeros64(set)
				row(64*group+skipped, bits.TrailingZeros64(^(set >> skipped)))
			}
		}
	}
}
