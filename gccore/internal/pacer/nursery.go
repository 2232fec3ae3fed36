package pacer

// A nursery is what the last nursery collections say about the next.
type nursery struct {
	wanted   int // its size
	survived int
	// cost over allocated is what the last one traced for each byte.
	cost, allocated int

	aged      bool
	rescanned int // by the last one
	noAging   backoff
	tenuring  backoff
}

// A backoff counts the collections until something that did not pay is tried again. The
// wait doubles each time in a row.
type backoff struct{ left, length int }

func (b *backoff) fail(most int) {
	b.length = min(max(2*b.length, 2), most)
	b.left = b.length
}

func (n nursery) after(o Outcome) nursery {
	if o.Tenured {
		n.tenuring.left--
		n.aged, n.survived, n.wanted = false, o.Survived, max(2*minNursery, 4*o.Overhead)
		return n
	}
	// Tracing the young does not pay where most survive. So it is then done only now and
	// again, to see whether that still holds.
	if o.Allocated >= minNursery/4 {
		if o.Survived-o.Resurvived > o.Allocated/2 {
			n.tenuring.fail(16)
		} else {
			n.tenuring = backoff{}
		}
	}
	if o.Allocated > 0 {
		// The size comes down slowly, as survival is often uneven. But it has to leave
		// the pause short even if survivors grow in step with it.
		n.wanted = min(max(nurseryShare*o.cost(), n.wanted-n.wanted/4), maxNursery)
		if work := o.Survived + o.Rescanned; work > 0 {
			n.wanted = min(n.wanted, int(float64(o.Allocated)*maxSurvivors/float64(work)))
		}
		n.cost, n.allocated = o.Survived+o.Rescanned, o.Allocated
	}
	if n.tenuring.left > 0 {
		n.wanted = 0
	}
	n.wanted = max(n.wanted, 4*o.Overhead)

	// Aging pays if survivors are few, and die before the next collection. Otherwise
	// it only copies and rescans the same things again.
	again := o.Resurvived + o.Rescanned - n.rescanned
	switch {
	case o.Aged && (n.aged && again > n.survived/2 || o.Held > o.Allocated/2):
		n.noAging.fail(256)
	case o.Aged && n.aged:
		n.noAging = backoff{}
	default:
		n.noAging.left--
	}
	if !n.aged {
		n.rescanned = o.Rescanned
	}
	n.aged, n.survived = o.Aged, o.Survived
	return n
}

// afterFull lets the memory of a costly nursery fade, so that one is tried again.
func (n nursery) afterFull() nursery {
	n.aged, n.cost = false, n.cost-n.cost/8
	return n
}

func (n nursery) size(mutators int) int { return max(n.wanted, minNursery) * max(1, mutators) }

func (n nursery) survivalPercent() int {
	if n.tenures() {
		return 100
	}
	return min(100, 100*n.survived/max(1, n.allocated))
}

// tenures is false after a collection that aged, since an old object may not be born with a young child.
func (n nursery) tenures() bool { return n.tenuring.left > 0 && !n.aged }

func (n nursery) ages() bool { return n.noAging.left <= 0 && n.cost <= n.allocated/4 }

// dearerThan reports whether nurseries would trace more, over so much allocation, than
// one full collection. That happens where dead old objects keep young ones alive, as
// in a queue.
func (n nursery) dearerThan(fullCost, allocation int) bool {
	return float64(n.cost)*float64(allocation) > 2*float64(fullCost)*float64(n.allocated) && n.cost > n.allocated/8
}
