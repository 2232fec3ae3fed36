package pacer

// A headroom is the part of the limit that is kept for wide objects and charges, which fit in no hole. Small
// objects seldom leave a block empty again, so once they have spread over all, only a compaction helps.
type headroom struct {
	size   int
	demand int // of both, since the old objects were collected
	usual  int // the most that demand has come to lately
}

// nextHeadroom returns the headroom after a collection of the old objects. It is at most half of the room.
func (s State) nextHeadroom() headroom {
	h, room := s.headroom, s.usable()-s.Used
	usual := max(h.demand, h.usual/8*7)
	if usual == 0 || s.Limit == 0 || room <= 0 {
		return headroom{usual: usual}
	}
	overshoot := s.Limit / 32 // a ceiling is only a goal
	size := min(overshoot+2*usual, room/4)

	// If small objects have taken some of it all the same, the next collection has to come before
	// the rest is gone. That goes by the share of the last room that demand came to.
	if h.demand > 0 {
		share := float64(h.demand) / float64(max(s.firstRoom, h.demand))
		lasts := min(0.75*float64(s.last.Spare)/share, float64(room))
		size = max(size, min(room-int(lasts), room/2))
	}
	return headroom{size: size, usual: usual}
}

// FreshBelow returns the bytes on loan up to which young objects may prefer empty blocks to holes.
// Where many survive they stay in those blocks, so they must keep out of the headroom.
func (s State) FreshBelow() int {
	if size := min(s.headroom.size, s.Limit/2); size > 0 { // the limit may have changed since
		return min(s.Footprint, s.Limit-size)
	}
	return s.Footprint
}
