package pacer

// Spare memory goes back slowly, so that a swinging need does not keep the system busy with pages.
// These are the bytes to allocate for each that goes.
const (
	footprintFade = 8
	surplusFade   = 32
)

// fade returns what is left of some spare memory after a collection.
func fade(bytes, slowness int, order Order, o Outcome) int {
	bytes = max(0, bytes-o.Allocated/slowness)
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
	return max(fade(s.Footprint, footprintFade, order, s.last), s.ceiling+max(s.ceiling/4, s.Allowance))
}

// A surplus is memory that a heap keeps beyond its footprint, because it has had to commit again what it gave back.
// That happens where large objects fit none of the free blocks, or are many times the footprint.
type surplus struct {
	size    int
	trimmed int  // lately, and not committed again since
	asked   bool // the last trim was the runtime's wish, and so no mistake to learn from
}

func (s State) nextSurplus(order Order) surplus {
	if order.Shrink {
		return surplus{asked: true}
	}
	o := s.last
	trimmed := fade(s.surplus.trimmed, surplusFade, order, o)
	if !s.surplus.asked {
		trimmed += o.Trimmed
	}
	again := min(o.Grown, trimmed)
	// It fades, though not below what the heap has just gone through. A 128th of all that is
	// allocated may then have to be committed again, to keep it up.
	left := max(fade(s.surplus.size, surplusFade, order, o), min(s.surplus.size, o.Allocated-o.Charged))
	buffer := min(max(left, 2*again), 32*mib) // what a small heap may keep
	return surplus{size: min(left+4*again, max(buffer, s.ceiling/2)), trimmed: trimmed - again}
}

// Retained returns the most bytes that the heap should keep committed. Beside its footprint, the next
// objects may need a chunk that is empty now, and so that chunk's metadata.
func (s State) Retained() int { return s.Footprint + s.surplus.size + metadata }
