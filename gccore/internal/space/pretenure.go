package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// A RowFunc goes over objects that lie end to end, from an address up to a zero word or
// the first that starts at or after limit. It returns where they end.
type RowFunc func(from, limit raw.Addr) (end raw.Addr)

// EachInRow returns the RowFunc that calls f, if that is not nil, with each object.
func EachInRow(f func(raw.Addr)) RowFunc {
	return func(at, limit raw.Addr) raw.Addr {
		for at < limit && at.Header() != 0 {
			o := raw.ObjectAt(at)
			_, size := o.Extent()
			if at += raw.Addr(size); f != nil {
				f(o)
			}
		}
		return at
	}
}

// walkActive calls row for each hole of the active blocks, which must have been zeroed ahead.
func (s *Immix) walkActive(row RowFunc) {
	for chunk := range byChunk(s.active) {
		var next raw.Addr // an object may end in a later block
		for _, e := range chunk {
			if e.free == block.Size {
				next = row(max(next, e.block.Start()), e.block.End())
				continue
			}
			for begin, end := range e.block.Holes {
				next = row(max(next, begin), end)
			}
		}
	}
}

// Pretenure takes the place of SweepYoung where the objects since the last sweep were born
// old. If scan is not nil, old objects are being marked: it gets these, and they are marked
// too. Pretenure returns about how many bytes they take.
func (s *Immix) Pretenure(scan RowFunc) (bytes int) {
	before := s.taken
	if scan != nil {
		s.walkActive(func(from, limit raw.Addr) raw.Addr {
			end := scan(from, limit)
			if end > from {
				block.Mark(from, int(end-from), false)
			}
			return end
		})
		s.SweepYoung(PromotedMarked)
	}
	for _, e := range s.active {
		if e.free == block.Size {
			s.file(e, 0, 0)
		} else {
			s.refile(e)
		}
	}
	s.active = s.active[:0]
	return s.taken - before
}

// Pretenure is like [Immix.Pretenure].
func (s *Large) Pretenure(scan RowFunc) (bytes int) {
	for ; s.old < len(s.runs); s.old++ {
		run := s.runs[s.old]
		if bytes += run.Blocks * block.Size; scan != nil {
			scan(run.Start(), objectIn(run))
			MarkExtent(objectIn(run))
		}
	}
	return bytes
}

// EachAllocated calls f for every object of a space that has never been swept, and so has
// nothing but zeros around them.
func (s *Immix) EachAllocated(f func(raw.Addr)) { s.walkActive(EachInRow(f)) }
