// Package pacer decides when a heap collects, how, and how large it grows.
//
// It is a pure function of counted bytes: a [State] and the [Outcome] of a collection
// give the next State. It never reads a clock, so a heap whose work is the same
// collects at the same points.
package pacer

import "math"

const (
	kib, mib  = 1 << 10, 1 << 20
	unbounded = math.MaxInt / 256
	block     = 32 * kib // the least that a mutator can draw

	// A heap with next to nothing in it collects this often, so that thousands fit
	// in a process. Beyond that it gets extra slack, which grows steeply up to extraSlack.
	minSlack   = 2 * block
	metadata   = 2 * block // of the first chunk, which is part of Used
	tinyHeap   = metadata + 16*kib
	extraSlack = 16 * mib
	// A small heap that has no nursery collects this often, and stays in the cache.
	smallSlack = 8 * mib
	// Beyond this, a generational heap with no limit grows by only half its size.
	largeHeap = 64 * mib
	// Stopping several mutators costs far more than stopping one.
	slackPerMutator = 2 * mib

	// What a short pause has time to mark.
	minSlice = 32 * kib
	maxSlice = 4 * mib
	// A heap up to this size is collected in one pause.
	minCycling = 3 * maxSlice

	// Allocating this many times the heap brings on a full collection even if
	// nothing is promoted, or dead old objects would stay for ever.
	nurseryRun = 16
)

// A State is all that the pacer knows of a heap. Sizes are in bytes.
type State struct {
	Traits
	Limit int // zero means none

	// What to do until the next collection, and then.
	Allowance int // that mutators may draw
	Footprint int // that the heap aims to have on loan, at most
	Next      Order

	Used   int // after the last collection
	Needed int // Used and the copy reserve, after the last collection of the old objects

	last   Outcome
	shrank bool // the last collection left less than the one before

	// The old objects.
	ceiling    int // what Used may grow to before they are collected
	firstRoom  int // below the ceiling, after they were
	fullCost   int
	sinceFull  int // allocated
	headroom   headroom
	waste      waste
	cycle      cycle
	background float64 // see cycle.backgroundRate

	nursery nursery
	surplus surplus

	// See exhaustion.go.
	credit       int
	failedAt     int // Used when an allocation last failed, or zero once it has fallen from there
	sinceFailure int // allocated
}

type waste struct{ holes, gaps int }

// New returns the state of an empty heap.
func New(t Traits, limit int) State {
	s := State{Traits: t, Limit: limit, background: 4}
	if !t.Collects {
		s.Allowance, s.Footprint = unbounded, unbounded
		return s
	}
	return s.After(Order{}, Outcome{Depth: Full, Swept: true, Used: metadata})
}

// After returns the state after a collection.
func (s State) After(order Order, o Outcome) State {
	s.sinceFull += o.Allocated
	s.headroom.demand += o.Wide + o.Charged
	switch o.Depth {
	case Nursery:
		s.nursery = s.nursery.after(o)
		if s.last.Phase == Idle && o.Phase != Idle {
			s.cycle = cycle{start: o.Used, runway: max(s.ceiling-o.Used, block), expected: min(o.Used, s.fullCost+s.fullCost/8)}
		}
		s.spendCredit(order, o.Allocated, o.cost()+max(0, o.Marked-s.cycle.marked))
		s.cycle = s.cycle.after(o)
	case Finish:
		s.fullCost, s.cycle.discounted = o.cost(), o.Discounted
		s.background = s.cycle.backgroundRate()
	default:
		s.fullCost, s.cycle = o.cost(), cycle{discounted: o.Discounted, overhead: o.Overhead}
		s.nursery = s.nursery.afterFull()
		s.spendCredit(order, o.Allocated, o.cost())
	}
	peak := s.Used + o.Allocated
	s.shrank, s.Used, s.last = o.Used < s.Used, o.Used, o
	if s.Used+block <= s.failedAt {
		s = s.Under(s.Limit)
	}
	if s.waste = (waste{o.Holes, o.Gaps}); o.Swept {
		s.resize(order, peak)
	}
	// Work that recurs has to be spread over enough allocation, however small the heap. That comes before the headroom.
	more := max(0, min(8*max(o.Overhead, s.cycle.overhead)-s.firstRoom, s.usable()-s.ceiling))
	s.ceiling, s.firstRoom = min(s.ceiling+more, s.usable()), s.firstRoom+more
	s.schedule()
	s.Footprint, s.surplus = s.nextFootprint(order), s.nextSurplus(order)
	return s
}

func (s State) stale() bool { return s.sinceFull > nurseryRun*s.ceiling }

// usable returns the part of the limit that objects can fill.
func (s State) usable() int {
	if s.Limit == 0 {
		return unbounded
	}
	return s.Limit - s.last.CopyReserve - s.last.Unusable
}

// resize sets the ceiling after a collection of the old objects. It comes down slowly,
// unless the room below it has long been of no use.
func (s *State) resize(order Order, peak int) {
	switch {
	case order.Shrink, s.stale():
		s.ceiling = 0
	case order.Requested:
		// A runtime that collects at points of its own will fill the same room again.
		s.ceiling = min(s.ceiling, max(s.ceiling-s.ceiling/4, 2*peak))
	default:
		s.ceiling -= min(s.ceiling, s.sinceFull) / 4
	}
	slack := s.slack(max(0, s.Used-s.cycle.discounted-s.cycle.floating))
	slack -= min(s.cycle.floating, slack/2)
	s.headroom = s.nextHeadroom()
	s.ceiling = min(max(s.ceiling, s.Used+slack), s.usable()-s.headroom.size)
	s.firstRoom, s.sinceFull, s.Needed = s.ceiling-s.Used, 0, s.Used+s.last.CopyReserve
}

// slack returns how much may be added to a heap that has earned so many bytes.
func (s State) slack(earned int) int {
	slack := earned
	if s.Generational && s.Limit == 0 && earned > largeHeap {
		slack = (earned + largeHeap) / 2
	}
	slack = max(slack, minSlack)
	if s.last.Mutators > 1 {
		slack = max(slack, s.last.Mutators*slackPerMutator)
	}
	if s.Limit > 0 { // it says how much memory is there for the taking
		slack *= 2
	}
	return slack + min(12*max(0, earned-tinyHeap), extraSlack)
}

// schedule picks the next collection, and how much is allocated before it.
func (s *State) schedule() {
	room := s.ceiling - s.Used
	nursery := min(s.nursery.size(s.last.Mutators), room/2) // the rest is for its survivors
	roomy := s.firstRoom+s.cycle.floating > s.Used/16
	// A cycle needs room to run in, and is not worth it where a pause would be short.
	cycles := s.Incremental && roomy && s.ceiling > minCycling

	switch {
	case s.last.Phase != Idle:
		s.Next, s.Allowance = s.continueCycle(nursery)
	case s.Generational && max(s.Used, s.fullCost) < maxSlice && s.nursery.dearerThan(s.fullCost, min(room, smallSlack)):
		s.Next, s.Allowance = s.Full(), min(room, smallSlack)
	case cycles && (room-2*s.nursery.promotion(nursery) <= s.runway() || s.stale()):
		s.Next, s.Allowance = Order{Mark: true}, nursery
	case !s.Generational, !cycles && (room < s.firstRoom/4 || s.stale()):
		s.Next, s.Allowance = s.Full(), room
	default:
		s.Next, s.Allowance = Order{Age: s.Incremental && s.nursery.ages() && nursery >= minNursery}, nursery
	}
	s.Allowance = max(s.Allowance, block)
	// With little room, each dead object that is pretenured brings a full collection nearer.
	s.Next.Pretenure = s.Incremental && s.Next.Depth == Nursery && !s.Next.Age && s.nursery.pretenures() && roomy
}

// Remembered returns how many objects in the remembered set make a collection due. That
// keeps its pause short, unless the roots make it long anyway.
func (s State) Remembered() int { return max(32<<10, s.last.Overhead/32) }

// Full returns the order for a collection of everything in one pause. It compacts if
// the last one left more in gaps than in objects, or more holes than can be filled.
func (s State) Full() Order {
	const negligible = 8 * block
	if w := s.waste; w.gaps > max(s.Used-w.gaps, negligible) || w.holes > max(s.firstRoom, negligible) {
		return Order{Depth: Compact}
	}
	return Order{Depth: Full}
}

// Wasteful reports whether a compaction would give back enough to be worth its time.
func (s State) Wasteful() bool {
	return s.last.Depth != Compact && s.waste.holes+s.waste.gaps >= max(2*block, s.Used/32)
}

// With returns the state of a heap whose traits have changed. A cycle that is under
// way and no longer allowed makes way for a collection in one pause.
func (s State) With(t Traits) State {
	if s.Traits = t; !t.Incremental {
		s.Next.Age, s.Next.Mark = false, false
		if s.last.Phase != Idle || s.Next.Pretenure {
			s.Next = Order{Depth: Full}
		}
	}
	return s
}

// Nursery returns the order for a nursery collection that the runtime asks for. It
// promotes, and starts no cycle. Each renews the allowance, so they could keep the old
// objects from ever being collected; once that is long overdue, it is done instead.
func (s State) Nursery() Order {
	overdue := s.Used > s.ceiling+max(s.firstRoom, smallSlack)
	if overdue || !s.Generational || s.Next.Pretenure || !s.Incremental && s.last.Phase != Idle {
		return s.Full()
	}
	return Order{Goal: s.Next.Goal}
}
