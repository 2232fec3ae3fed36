package pacer

// A headroom is the part of the limit that is kept for wide objects and charges, which fit in no hole. Small
// objects seldom leave a block empty again, so once they have spread over all, only a compaction helps.
type headroom struct {
	size   int
	lost   bool // at the last sweep, the memory outside holes came to less than half of it
	demand int  // for wide objects and charges, since the old objects were collected
	usual  int  // the most that demand has come to lately
}

// nextHeadroom returns the headroom after a collection of the old objects. Headroom makes those more
// frequent, so a heap keeps it only if it has a limit and is collected in cycles, and so has pauses to keep short.
func (s State) nextHeadroom() headroom {
	demand, room := s.headroom.demand, s.usable()-s.Used
	usual := max(demand, s.headroom.usual/8*7)
	nearlyFull := room <= 0 || s.Used-s.cycle.floating > s.usable()/8*7 // too full for a cycle to end in time
	shortensPauses := s.Incremental && s.Limit > minCycling && !nearlyFull
	if usual == 0 || !shortensPauses {
		return headroom{usual: usual}
	}
	overshoot := s.Limit / 32 // a ceiling is only a goal
	size := min(overshoot+2*usual, room/4)
	lost := s.last.Spare < size/2

	// Memory outside the holes may run out before the room does. Then the next collection has to
	// come sooner, and free the wide objects that have died.
	if demand > 0 {
		const margin = 0.75
		rate := float64(demand) / float64(max(s.firstRoom, demand)) // for each byte of room that was filled
		fillable := min(margin*float64(s.last.Spare)/rate, float64(room))
		size = max(size, min(room-int(fillable), room/2))
	}
	return headroom{size: size, lost: lost, usual: usual}
}

// FreshBelow returns the bytes on loan up to which young objects may prefer empty blocks to holes.
// Where many survive they stay in those blocks, so they must keep out of the headroom.
func (s State) FreshBelow() int {
	if size := min(s.headroom.size, s.Limit/2); size > 0 { // the limit may have changed since
		return min(s.Footprint, s.Limit-size)
	}
	return s.Footprint
}
