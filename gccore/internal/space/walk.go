package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// These find objects with no help from a trace. They need all that was allocated since
// the last sweep to have come by a Walkable strategy.

// walkActive calls row for each hole of the active blocks, with where its objects start
// and where it ends. Row returns where the objects end, which may be in a later block.
// After each block, left gets the lines that are still free.
func (s *Immix) walkActive(row func(from, limit raw.Addr) raw.Addr, left func(entry, block.LineSet)) {
	var next raw.Addr
	for _, e := range sorted(s.active) {
		free := e.holes
		for holes := e.holes; holes != (block.LineSet{}); {
			begin, end := holes.TakeHole(1)
			next = row(max(next, e.block.Line(begin)), e.block.Line(end))
			free.Remove(begin, min(end, linesFor(int(next-e.block.Line(0)))))
		}
		left(e, free)
	}
}

// Tenure makes every young object old where it is, dead or alive, and returns their bytes.
// Where nearly all survive, that is several times cheaper than finding out which.
func (s *Immix) Tenure(stamp raw.Header) (bytes int) {
	s.walkActive(func(from, limit raw.Addr) raw.Addr {
		end := stampRow(from, limit, stamp)
		bytes += int(end - from)
		return end
	}, s.file)
	s.active = s.active[:0]
	return bytes
}

func stampRow(at, limit raw.Addr, stamp raw.Header) raw.Addr {
	for at < limit {
		switch h := at.Header(); {
		case h == 0:
			return at
		case h&raw.AgeBits == raw.Forwarded:
			o := raw.ObjectAt(at)
			o.SetHeader(o.Header() | stamp)
			_, size := o.Extent()
			at += raw.Addr(size)
		default:
			// Objects of a kind come in runs. Guessing so lets the processor run ahead.
			for size := raw.Addr(h.SmallSize()); at < limit && at.Header() == h; at += size {
				at.SetHeader(h | stamp)
			}
		}
	}
	return at
}

// EachAllocated calls f for every object of a space that has never been swept.
func (s *Immix) EachAllocated(f func(raw.Addr)) {
	s.walkActive(func(at, limit raw.Addr) raw.Addr {
		for at < limit && at.Header() != 0 {
			o := raw.ObjectAt(at)
			_, size := o.Extent()
			f(o)
			at += raw.Addr(size)
		}
		return at
	}, func(entry, block.LineSet) {})
}
