package pacer

// A nursery is what the last nursery collections say about the next.
type nursery struct {
	wanted   int // its size
	survived int
	// cost over allocated is what the last one traced for each byte.
	cost, allocated int

	aged      bool
	rescanned int // by the last one
	// Aging is tried again after wait more collections, and after twice backoff if it
	// fails again.
	wait, backoff int
}

func (n nursery) after(o Outcome) nursery {
	if o.Allocated > 0 {
		// The size comes down slowly, as survival is often uneven. But it has to leave
		// the pause short even if survivors grow in step with it.
		n.wanted = min(max(nurseryShare*o.cost(), n.wanted-n.wanted/4), maxNursery)
		if work := o.Survived + o.Rescanned; work > 0 {
			n.wanted = min(n.wanted, int(float64(o.Allocated)*maxSurvivors/float64(work)))
		}
		n.cost, n.allocated = o.Survived+o.Rescanned, o.Allocated
	}
	n.wanted = max(n.wanted, 4*o.Overhead)

	// Aging pays if survivors are few, and die before the next collection. Otherwise
	// it only copies and rescans the same things again.
	again := o.Resurvived + o.Rescanned - n.rescanned
	switch {
	case o.Aged && (n.aged && again > n.survived/2 || o.Held > o.Allocated/2):
		n.backoff = min(max(2*n.backoff, 4), 256)
		n.wait = n.backoff
	case o.Aged && n.aged:
		n.backoff = 0
	case n.wait > 0:
		n.wait--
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

func (n nursery) ages() bool { return n.wait == 0 && n.cost <= n.allocated/4 }

// dearerThan reports whether nurseries would trace more, over so much allocation, than
// one full collection. That happens where dead old objects keep young ones alive, as
// in a queue.
func (n nursery) dearerThan(fullCost, allocation int) bool {
	return float64(n.cost)*float64(allocation) > 2*float64(fullCost)*float64(n.allocated) && n.cost > n.allocated/8
}
