package block

import "math/bits"

// A LineSet is a set of the lines of one block. A run of members is a hole.
type LineSet struct{ low, high uint64 }

// AllLines returns the set of every line.
func AllLines() LineSet { return LineSet{^uint64(0), ^uint64(0)} }

// Len returns the number of lines in the set.
func (s LineSet) Len() int { return bits.OnesCount64(s.low) + bits.OnesCount64(s.high) }

// TakeHole removes the first hole of at least n lines and returns its bounds,
// which are equal if there is none.
func (s *LineSet) TakeHole(n int) (begin, end int) {
	starts := *s
	for have := 1; have < n; have *= 2 {
		starts = starts.And(starts.down(min(have, n-have)))
	}
	begin = starts.first()
	rest := s.down(begin)
	end = begin + LineSet{^rest.low, ^rest.high}.first()
	s.Remove(begin, end)
	return begin, end
}

// Remove takes out the lines from begin up to end.
func (s *LineSet) Remove(begin, end int) {
	below, upTo := AllLines().down(Lines-begin), AllLines().down(Lines-end)
	s.low &^= below.low ^ upTo.low
	s.high &^= below.high ^ upTo.high
}

// HoleClass returns k such that the longest hole has at least 2ᵏ lines and fewer
// than twice that. The set must not be empty.
func (s LineSet) HoleClass() int {
	for k := 0; ; k++ {
		if s = s.And(s.down(1 << k)); s == (LineSet{}) {
			return k
		}
	}
}

// And returns the lines that are in both sets.
func (s LineSet) And(t LineSet) LineSet { return LineSet{s.low & t.low, s.high & t.high} }

// down renumbers line i as i-n.
func (s LineSet) down(n int) LineSet {
	if n >= 64 {
		return LineSet{s.high >> uint(n-64), 0}
	}
	return LineSet{s.low>>uint(n) | s.high<<uint(64-n), s.high >> uint(n)}
}

// first returns the lowest member, or Lines.
func (s LineSet) first() int {
	if s.low != 0 {
		return bits.TrailingZeros64(s.low)
	}
	return 64 + bits.TrailingZeros64(s.high)
}
