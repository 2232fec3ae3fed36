package pacer

// A cycle is a collection of the old objects that takes many pauses. Sizes are in bytes.
type cycle struct {
	start, runway int // Used at its start, and how much more there was room for
	expected      int // the work, going by the collection before

	allocated  int
	floating   int // promoted during it, and so kept whether dead or alive
	discounted int
	overhead   int
	marked     int
	sliced     int // of those, in pauses
}

func (c cycle) after(o Outcome) cycle {
	c.allocated += o.Allocated
	if c.floating += o.Survived; o.Phase != Idle {
		c.floating = max(c.floating, o.Used-c.start) // with charges
	}
	c.sliced += o.Sliced
	c.overhead, c.marked = max(c.overhead, o.Overhead), max(c.marked, o.Marked)
	return c
}

// Sweeping reports whether a cycle's sweep is under way.
func (s State) Sweeping() bool { return s.last.Phase == Sweeping }

// backgroundRate returns the bytes that were marked beside the mutators for each that they
// promoted. It is zero if there was no thread to spare.
func (c cycle) backgroundRate() float64 {
	return float64(c.marked-c.sliced) / float64(max(c.floating, block))
}

// runway returns how much room should be left when a cycle starts.
//
// What is promoted during a cycle outlives it, so an early start makes cycles more frequent.
// That pays only if the background marker can then do nearly all. If not, the cycle starts
// late, and is done in slices by all threads.
func (s State) runway() int {
	least := s.firstRoom / 8
	if needed := 1.5 * float64(s.fullCost) / s.background; needed < 0.75*float64(s.firstRoom) {
		return max(int(needed), least)
	}
	return least
}

// goal returns how much should be marked once Used has grown so far. The expected work is
// spread over most of the runway. The rest of it is for the worst case, in which all that
// was in use is alive.
func (c cycle) goal(used int) int {
	const usual = 0.75
	share := float64(used-c.start) / float64(c.runway)
	goal := min(share/usual, 1) * float64(c.expected)
	if share > usual {
		goal += (share - usual) / (0.95 - usual) * float64(max(c.start-c.expected, c.start/4, c.runway))
	}
	return max(int(min(goal, unbounded)), c.allocated/4) // so that it ends though nothing is promoted
}

// continueCycle has marking keep pace with promotion, so that it ends before the room
// does. Where it falls behind, pauses come more often rather than take longer.
func (s State) continueCycle(nursery int) (Order, int) {
	short := max(minNursery/2, min(nursery, s.last.Overhead))
	goal := func() int { return s.cycle.goal(s.Used + s.nursery.promotion(nursery)) }
	for s.last.Phase == Marking && nursery > short && goal()-s.cycle.marked > maxSlice/2 {
		nursery /= 2
	}
	if s.last.Phase == Closing {
		nursery = min(nursery, short)
	}
	if s.usable()-s.Used > 2*short {
		nursery = max(nursery, short) // the ceiling is only a goal
	}
	// With no limit, nothing else would bound a heap whose cycle cannot keep up.
	late := max(0, s.Used-s.ceiling-s.firstRoom/2)
	return Order{Goal: goal(), Excess: s.last.Overhead + late}, nursery
}
