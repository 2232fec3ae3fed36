package pacer

const (
	minNursery = 512 * kib // stays in the level-2 cache
	maxNursery = 16 * mib  // and this in the last level
	// This bounds a pause's work for each mutator. With less, no nursery would be tried that
	// is long enough for objects that live a few MiB.
	maxSurvivors = 8 * mib
	// A nursery is large enough if collecting it traces this share of it.
	nurseryShare = 32
	// Where objects are born old, a pause has little to do for each byte.
	pretenuredNursery = 2 * mib
)

// A nursery is what the last nursery collections say about the next. It has three ways to
// keep their cost down, each of which suits some programs and only costs others:
//
//   - Growing, if objects live a little too long for a small nursery.
//   - Aging, if the few that survive die soon after.
//   - Having objects born old, if most survive however large the nursery.
//
// So it tries each, and backs off from what does not pay.
type nursery struct {
	wanted int // its size

	// Of the last collection.
	aged                bool
	survived, rescanned int
	rate                float64 // bytes traced for each one allocated
	smallRate           float64 // that, when the nursery was last small

	noGrowth, noAging, pretenuring backoff
}

// A backoff counts the collections until something that did not pay is tried again. The
// wait doubles each time in a row.
type backoff struct{ left, length int }

func (b *backoff) fail(most int) {
	b.length = min(max(2*b.length, 2), most)
	b.left = b.length
}

func (b *backoff) tick()        { b.left = max(0, b.left-1) }
func (b backoff) waiting() bool { return b.left > 0 }

func (n nursery) after(o Outcome) nursery {
	if o.Pretenured {
		n.pretenuring.tick()
	} else {
		n.judgeAging(o)
		// A collection that came early says little.
		if objects := o.Allocated - o.Charged; objects >= minNursery/4 {
			n.rate = float64(o.Survived-o.Resurvived+o.Rescanned) / float64(objects)
			n.judgeSize(o, objects)
		}
	}
	n.wanted = max(n.wanted, 4*o.Overhead)
	n.aged, n.survived = o.Aged, o.Survived
	return n
}

func (n *nursery) judgeSize(o Outcome, objects int) {
	switch {
	case objects <= 2*minNursery*max(1, o.Mutators) || n.noGrowth.waiting():
		n.smallRate = n.rate
		n.noGrowth.tick()
	case n.rate > 1.0/nurseryShare && n.rate > n.smallRate/2:
		n.noGrowth.fail(1024)
	default:
		n.noGrowth = backoff{}
	}
	// It comes down slowly, as survival is often uneven. It goes up only so far that no more than
	// maxSurvivors would survive, going by the share that did.
	bearable := int(maxSurvivors * float64(objects) / float64(max(o.Survived, 1)))
	n.wanted = min(max(nurseryShare*o.cost(), n.wanted-n.wanted/4), max(n.wanted, bearable), maxNursery)
	if n.noGrowth.waiting() {
		n.wanted = 0
	}
	if n.noGrowth.waiting() && o.Survived-o.Resurvived > objects/2 {
		n.pretenuring.fail(max(16, o.Used/4/n.size(o.Mutators))) // bounds the garbage that is born old after a change of phase
	} else {
		n.pretenuring = backoff{}
	}
}

// judgeAging finds that aging failed if it copied and rescanned the same things again.
func (n *nursery) judgeAging(o Outcome) {
	again := o.Resurvived + o.Rescanned - n.rescanned
	switch {
	case o.Aged && (n.aged && again > n.survived/2 || o.Held > o.Allocated/2):
		n.noAging.fail(256)
	case o.Aged && n.aged:
		n.noAging = backoff{}
	default:
		n.noAging.tick()
	}
	if !n.aged {
		n.rescanned = o.Rescanned
	}
}

// afterFull lets the memory of a costly nursery fade, so that one is tried again.
func (n nursery) afterFull() nursery {
	n.aged, n.rate = false, n.rate*7/8
	return n
}

// Weight returns how many mutators to make room for, of so many that are open and that a pause had to stop.
// Only procs run at once, but each of the others that was stopped took a turn on a processor for it.
func Weight(open, stopped, procs int) int {
	procs = max(procs, 2)
	return min(open, procs+min(stopped/8, 3*procs))
}

func (n nursery) size(mutators int) int {
	least := minNursery
	if n.pretenures() {
		least = pretenuredNursery
	}
	return max(n.wanted, least) * max(1, mutators)
}

// promotion returns about how much a nursery of some size adds to the old objects.
func (n nursery) promotion(size int) int {
	if n.pretenures() {
		return size
	}
	return int(min(n.rate, 1) * float64(size))
}

// pretenures is false after a collection that aged: no old object is born with a young child.
func (n nursery) pretenures() bool { return n.pretenuring.waiting() && !n.aged }

func (n nursery) ages() bool { return !n.noAging.waiting() && n.rate <= 0.25 }

// dearerThan reports whether nurseries would trace more, over so much allocation, than
// one full collection. That happens where dead old objects keep young ones alive, as
// in a queue.
func (n nursery) dearerThan(fullCost, allocation int) bool {
	return n.rate > 0.125 && n.rate*float64(allocation) > 2*float64(fullCost)
}
