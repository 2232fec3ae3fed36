package plan

import (
	"math"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

const (
	// A heap with next to nothing in it collects this often, so that thousands fit
	// in a process. Its slack then grows steeply, up to smallSlack.
	minSlack   = 2 * block.Size
	tinyHeap   = 16 << 10
	smallSlack = 8 << 20
	// Stopping several mutators costs far more than stopping one.
	slackPerMutator = 2 << 20
	// A limit says how much memory is there for the taking.
	limitedSlackFactor = 2

	// A nursery of this size stays in the last-level cache.
	cachedNursery = 16 << 20
	// Allocating this many times the heap brings on a full collection even if
	// nothing is promoted, or dead old objects would stay for ever.
	nurseryRun = 16
)

// A pacer sets the pool's allowance, and so the size of the heap. It goes by
// bytes and never by the clock, so a program collects at the same points in
// every run.
type pacer struct {
	pool         *block.Pool
	limit        int
	generational bool

	used      int // by objects and charges, after the last collection
	needed    int // used and the reserve, after the last full collection
	ceiling   int // what used may grow to between full collections
	margin    int // a nursery smaller than this is not worth collecting
	granted   int // the last allowance
	sinceFull int // allocated since the last full collection

	last bool // the allowance runs up to the ceiling, and a full collection follows
}

func (p *pacer) start(collects bool) {
	if collects {
		p.collected(0, false, Outcome{})
	} else {
		p.allow(math.MaxInt / 2)
	}
}

func (p *pacer) allow(bytes int) {
	p.granted = bytes
	p.pool.Allow(bytes)
}

func (p *pacer) spent() int { return p.granted - p.pool.Allowance() }

// fullDue is also true if the limit cut the last nursery short.
func (p *pacer) fullDue() bool {
	return !p.generational || p.last || p.spent() < min(p.margin, p.granted) || p.sinceFull > nurseryRun*p.ceiling
}

// slack returns how much may be added to a heap before it is traced in full.
func (p *pacer) slack(mutators int) int {
	slack := max(p.used, minSlack, min(16*(p.used-tinyHeap), smallSlack))
	if mutators > 1 {
		slack = max(slack, mutators*slackPerMutator)
	}
	if p.limit > 0 {
		slack *= limitedSlackFactor
	}
	return slack
}

func (p *pacer) collected(occupied int, nursery bool, o Outcome) {
	usage := p.pool.Usage()
	p.used = occupied + usage.Charged
	if nursery {
		p.sinceFull += p.spent()
	} else {
		p.resize(usage, o)
	}
	allowance := p.ceiling - p.used
	p.last = true
	// When most of a nursery survives, more of them would only add to the cost of
	// the full collection. The one after that tries again.
	if p.generational && allowance >= p.margin && (!nursery || o.Requested || o.Survived < p.spent()/2) {
		p.last = false
		// An eighth is left for copying the survivors. Roots are traced each time, so
		// many of them need a larger nursery.
		allowance = min(allowance-allowance/8, max(cachedNursery*max(1, o.Mutators/2), 8*o.Roots*raw.WordSize))
	}
	p.allow(max(allowance, block.Size))
}

// resize sets the ceiling after a full collection. It comes down slowly, so that a
// swinging live size does not keep the system busy taking pages and giving them back.
func (p *pacer) resize(usage block.Usage, o Outcome) {
	if o.Shrink {
		p.ceiling = 0
	}
	p.ceiling = max(p.ceiling-p.ceiling/4, p.used+p.slack(o.Mutators))
	if p.limit > 0 {
		p.ceiling = min(p.ceiling, p.limit-usage.Reserve)
	}
	room := p.ceiling - p.used
	p.needed, p.margin, p.sinceFull = p.used+usage.Reserve, min(room/4, cachedNursery/2), 0
	if !o.Shrink {
		room += room / 2
	}
	p.pool.Trim(usage.Used + room)
}
