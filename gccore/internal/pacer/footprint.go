package pacer

// fade returns what is left of some spare memory after a collection. It goes back slowly, so that
// a swinging need does not keep the system busy with pages.
func fade(bytes int, order Order, o Outcome) int {
	bytes = max(0, bytes-o.Allocated/32)
	if order.Requested && o.Swept {
		bytes -= bytes / 4
	}
	return bytes
}

// nextFootprint follows a change of the ceiling and the allowance.
func (s State) nextFootprint(order Order) int {
	if order.Shrink {
		return s.ceiling
	}
	// The quarter is for free blocks that lie too far apart to be used.
	return max(fade(s.Footprint, order, s.last), s.ceiling+max(s.ceiling/4, s.Allowance))
}

// An overrun is how far the last loan before a collection went past the allowance. In a small heap, one
// buffer can be many times the footprint. Its memory is worth keeping only if another follows.
type overrun struct{ seen, repeated int }

func (r overrun) after(order Order, o Outcome, allowance int) overrun {
	if order.Shrink {
		return overrun{}
	}
	const most = 32 * mib
	now := min(o.Allocated-o.Charged-allowance, most)
	return overrun{seen: max(fade(r.seen, order, o), now), repeated: max(fade(r.repeated, order, o), min(now, 2*r.seen))}
}

// Retained returns the most bytes that the heap should keep committed. Beside its footprint, the next
// objects may need a chunk that is empty now, and so that chunk's metadata.
func (s State) Retained() int { return s.Footprint + s.overrun.repeated + metadata }
