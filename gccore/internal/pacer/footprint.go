package pacer

// Spare memory goes back to the system at this fraction of the speed of allocation, so that a
// swinging need does not keep the system busy with pages.
const fading = 32

// nextFootprint follows a change of the ceiling and the allowance.
func (s State) nextFootprint(order Order) int {
	if order.Shrink {
		return s.ceiling
	}
	old := s.Footprint - s.last.Allocated/fading
	if order.Requested && s.last.Swept {
		old -= old / 4
	}
	// The quarter is for free blocks that lie too far apart to be used.
	return max(old, s.ceiling+max(s.ceiling/4, s.Allowance))
}

// An overdraft is how far the last loan before a collection went past the allowance. In a small heap, one
// buffer can be many times the footprint. Its memory is worth keeping only if another follows.
type overdraft struct{ seen, repeated int }

func (d overdraft) after(o Outcome, allowance int) overdraft {
	const most = 32 * mib
	now, faded := min(max(0, o.Allocated-o.Charged-allowance), most), o.Allocated/fading
	return overdraft{seen: max(d.seen-faded, now), repeated: max(d.repeated-faded, min(now, 2*d.seen))}
}

// Retained returns the most bytes that the heap should keep committed. Beside its footprint, the next
// objects may need a chunk that is empty now, and so that chunk's metadata.
func (s State) Retained() int { return s.Footprint + s.overdraft.repeated + metadata }
