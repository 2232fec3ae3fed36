package pacer

// Traits are what a heap can do. Its plan states all but Hooked.
type Traits struct {
	Collects     bool
	Generational bool // it has nursery collections
	Incremental  bool // and can let survivors age, have objects born old, and mark old objects beside the mutators
	Hooked       bool // a hook may give things up when it sees how full the heap is
}

// A Depth says how much a collection does.
type Depth uint8

// The depths.
const (
	Nursery Depth = iota
	Full
	Compact // a full collection, and then a compaction
	Finish  // the end of a marking that ran beside the mutators
)

// An Order asks a plan for one collection. A plan that cannot do just that does more.
type Order struct {
	Depth      Depth
	Requested  bool // by the runtime, and not by allocation
	LastResort bool
	Shrink     bool // give spare memory back at once
	InPlace    bool // do not compact: the runtime is being shown the objects

	// For a nursery collection:
	Age       bool // leave the survivors young
	Pretenure bool // objects since the last collection were born old
	Mark      bool // start a cycle
	Goal      int  // the bytes that the cycle should have marked by the end of the pause
	Hurry     bool // do all that is left of the cycle
	Excess    int  // bytes that make this pause stand for several, such as those allocated beyond the allowance
	Step      int  // if not zero, do just so many units of it; for tests

	round int // how often a hook has been asked again for one allocation
}

// Slice returns the bytes to mark in this pause, given how many have been marked.
func (o Order) Slice(marked int) int {
	return o.share(min(max(o.Goal-marked, minSlice), maxSlice), maxSlice)
}

// Share returns how much of some work of the cycle to do in this pause, given the usual.
// A pause does more if it stands for many, as after a large allocation, or beside
// roots that make pauses costly.
func (o Order) Share(usual int) int { return o.share(usual, usual) }

func (o Order) share(usual, forEachMiB int) int {
	switch {
	case o.Hurry:
		return unbounded
	case o.Step > 0:
		return o.Step
	}
	return usual + o.Excess/mib*forEachMiB
}

// A Phase is a part of a cycle, which collects the old objects over many pauses.
type Phase uint8

// The phases.
const (
	Idle    Phase = iota
	Marking       // in slices, and in the background
	Closing       // what is left can only be done in pauses, so they should come quickly
	Sweeping
)

// An Outcome is what a collection found. Sizes are in bytes.
type Outcome struct {
	// From the plan.
	Depth            Depth
	Aged, Pretenured bool
	Phase            Phase // after the collection
	Complete         bool  // marking is complete, and a Finish must follow in this pause
	Swept            bool  // a collection of the old objects is over, with its sweep
	Wide             int   // allocated in wide objects since the collection before
	Marked           int   // by the cycle so far
	Sliced           int   // of those, in this pause
	Held             int   // taken up by survivors that stayed young
	Holes, Gaps      int   // free memory between objects, which a compaction could give back
	Unusable         int   // about how much will be left in holes when none is long enough for a new object

	// From the trace.
	Survived   int
	Resurvived int // those of them that had aged before
	Discounted int // objects and charges that the hook keeps only for now
	Overhead   int // work that may recur however little is allocated, such as the roots
	Rescanned  int // work on the remembered set and the hook's entries

	// From the heap.
	Allocated   int // since the collection before
	Charged     int // the part of that which is not objects
	Used        int // by objects, metadata and charges
	Trimmed     int // given back after the collection before
	Grown       int // committed since
	Spare       int // of the limit, outside any hole
	CopyReserve int // for copying
	Mutators    int // their [Weight]
}

// cost is the work that the collection did, in bytes traced.
func (o Outcome) cost() int {
	if o.Pretenured {
		return o.Overhead + o.Rescanned
	}
	return o.Survived + o.Overhead + o.Rescanned
}
