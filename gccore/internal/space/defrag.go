package space

import "example.com/weft.git/gccore/internal/block"

// A block fuller than this is not worth the copying.
const maxSparseLines = block.Lines * 3 / 4

// chooseEvacuees flags the active blocks to move objects out of, and reports
// whether there are any.
func (s *Immix) chooseEvacuees(t *Trace) (some bool) {
	if t.Evacuation == EvacuateNone {
		return false
	}
	choose := func(*block.Info) bool { return true }
	switch {
	case t.Evacuation == EvacuateAll:
	case t.Nursery:
		// In a block that must stay anyway, survivors are welcome to fill holes.
		choose = func(info *block.Info) bool { return info.Marked == 0 }
	default:
		choose = s.emptiest(s.pool.Usage().Spare / block.LineSize)
	}
	for _, b := range s.active {
		if info := b.Info(); choose(info) {
			info.Evacuate, some = true, true
		}
	}
	return some
}

// emptiest returns a test that passes the emptiest blocks whose survivors
// should fit in room lines. It goes by what earlier collections found.
func (s *Immix) emptiest(room int) func(*block.Info) bool {
	liveLines := func(info *block.Info) int { return (int(info.Live.Load()) + block.LineSize - 1) / block.LineSize }
	var histogram [block.Lines + 1]int
	for _, b := range s.active {
		histogram[min(liveLines(b.Info()), block.Lines)]++
	}
	cutOff := 1
	for ; cutOff < maxSparseLines && histogram[cutOff]*cutOff <= room; cutOff++ {
		room -= histogram[cutOff] * cutOff
	}
	return func(info *block.Info) bool {
		lines := liveLines(info)
		if lines == cutOff && room >= lines {
			room -= lines
			return true
		}
		return lines > 0 && lines < cutOff // nothing is known of a new block
	}
}
