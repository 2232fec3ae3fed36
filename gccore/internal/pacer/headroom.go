package pacer

// A headroom is the part of the limit that is kept for wide objects, which need empty blocks. Small
// objects seldom leave a block empty again, so once they have spread over all, only a compaction helps.
type headroom struct {
	size   int
	demand int // wide objects made since the old objects were collected
	usual  int // the most that demand has come to lately
}

// resized returns the headroom after a collection of the old objects, which has left so much room.
func (h headroom) resized(limit, room int) headroom {
	usual := max(h.demand, h.usual/8*7)
	if usual == 0 || limit == 0 {
		return headroom{}
	}
	overshoot := limit / 32 // a ceiling is only a goal
	return headroom{size: min(overshoot+2*usual, max(0, room)/4), usual: usual}
}

// FreshBelow returns the bytes on loan up to which young objects may prefer empty blocks to holes.
// Where many survive they stay in those blocks, so they must keep out of the headroom.
func (s State) FreshBelow() int {
	if size := min(s.headroom.size, s.Limit/4); size > 0 { // the limit may have changed since
		return min(s.Footprint, s.Limit-size)
	}
	return s.Footprint
}
