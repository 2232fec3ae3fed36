package space

import "example.com/weft.git/gccore/internal/block"

const (
	// A block fuller than this is not worth the copying.
	maxSparseLines = block.Lines * 3 / 4
	// With less room than this, the block that each worker leaves half full could
	// be what makes the copies not fit.
	roomForWorkers = 4 << 20
)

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
		spare := s.pool.Usage().Spare
		t.Solo = spare < roomForWorkers
		choose = s.emptiest(spare / block.LineSize * 3 / 4) // copies leave gaps at the ends of blocks
	}
	for _, b := range s.active {
		if info := b.Info(); choose(info) {
			info.Evacuate, some = true, true
		}
	}
	return some
}

// emptiest returns a test that passes the emptiest blocks whose survivors fit in
// room lines.
//
// It goes by upper bounds. A defragmentation that ran out of room would leave
// objects behind in every block, free none, and have used up the reserve that
// the next one needs.
func (s *Immix) emptiest(room int) func(*block.Info) bool {
	liveLines := func(info *block.Info) int { return copySize(info, int(info.Live.Load()))/block.LineSize + 1 }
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
		return lines < cutOff
	}
}
