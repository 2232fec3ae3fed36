// Package plan composes spaces into collectors, and decides when each collects
// and how.
package plan

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
)

// A Recipe is all that tells one collector from another.
type Recipe struct {
	small        func(*block.Pool) space.Small // nil: small objects are immortal too
	kind         block.Kind
	generational bool
}

// The collectors. Each also has a large-object and an immortal space.
var (
	NoGC      = Recipe{kind: block.Immortal}
	SemiSpace = Recipe{small: func(p *block.Pool) space.Small { return space.NewCopy(p) }, kind: block.Copy}
	MarkSweep = Recipe{small: func(p *block.Pool) space.Small { return space.NewMarkSweep(p) }, kind: block.MarkSweep}
	Immix     = Recipe{small: func(p *block.Pool) space.Small { return space.NewImmix(p) }, kind: block.Immix}
	GenImmix  = Recipe{small: Immix.small, kind: block.Immix, generational: true}
)

// Config is a heap's choice of collector and settings.
type Config struct {
	Recipe
	Limit   int
	MoveAll bool
	Poison  bool
}

// A Plan is the collector of one heap. Its spaces are safe for mutators to
// allocate from; its methods need the world stopped.
type Plan struct {
	Pool     *block.Pool
	Small    space.Small
	Large    *space.Large
	Immortal *space.Immortal
	Spaces   [block.Kinds]space.Space // nil for kinds that the plan lacks

	config Config
	mark   raw.Header
	pacer  pacer

	// What the last collections found, to choose the next by.
	remembers   bool
	waste       int  // bytes in blocks that the last full collection kept, beyond its survivors
	lineWaste   int  // those of them that are in marked lines, and so in no hole
	fragmented  bool // enough of them that the next one should defragment
	sparseYoung bool // few young objects survive, so moving them is cheap and frees whole blocks
}

// New returns a plan with no memory yet.
func New(c Config) *Plan {
	headroom := 0
	if c.kind == block.Immix {
		// Defragmenting starts in this, and goes on in the blocks that it frees.
		headroom = max(c.Limit/64, min(c.Limit/8, 4*block.Size)) / block.Size * block.Size
	}
	p := &Plan{Pool: block.NewPool(c.Limit, headroom, c.Poison), config: c}
	p.Reset()
	return p
}

// Reset drops every object and gives back all memory.
func (p *Plan) Reset() {
	p.Pool.Reset()
	*p = Plan{Pool: p.Pool, config: p.config, mark: raw.MarkA, sparseYoung: true, remembers: p.config.generational}
	p.Large, p.Immortal = space.NewLarge(p.Pool), space.NewImmortal(p.Pool)
	p.Small = p.Immortal
	if p.Collects() {
		p.Small = p.config.small(p.Pool)
	}
	p.Spaces[block.Large], p.Spaces[block.Immortal], p.Spaces[p.config.kind] = p.Large, p.Immortal, p.Small
	p.pacer = pacer{pool: p.Pool, limit: p.config.Limit, generational: p.config.generational}
	p.pacer.start(p.Collects())
}

// Collects reports whether the plan ever collects.
func (p *Plan) Collects() bool { return p.config.small != nil }

// Remembers reports whether the next collection can be a nursery collection. If
// not, the barrier has nothing to do.
func (p *Plan) Remembers() bool { return p.remembers }

// A Depth says how much a collection does.
type Depth uint8

// The depths, each including the one before.
const (
	Nursery Depth = iota
	Full
	Defrag
)

// Due returns the depth for a collection that allocation has brought on.
func (p *Plan) Due() Depth {
	if p.pacer.fullDue() {
		return Full
	}
	return Nursery
}

// WorthDefragmenting reports whether that could free a block or more.
func (p *Plan) WorthDefragmenting() bool {
	return p.waste >= max(2*block.Size, p.Pool.Usage().Used/16)
}

// Cramped reports whether the last full collection left less room under the limit
// than it left unused inside marked lines.
func (p *Plan) Cramped() bool {
	return p.config.Limit > 0 && p.lineWaste > p.config.Limit-p.Needed()
}

// Prepare readies the spaces and fills in t. It returns the depth that the plan
// chose, which is at least the one asked for.
func (p *Plan) Prepare(t *space.Trace, d Depth) Depth {
	if d == Nursery && !p.remembers {
		d = Full
	}
	if d == Full && p.fragmented {
		d = Defrag
	}
	if d != Nursery {
		p.mark ^= raw.MarkA ^ raw.MarkB
	}
	*t = space.Trace{Mark: p.mark, Stamp: p.mark, Nursery: d == Nursery, Census: d == Defrag, Poison: p.config.Poison}
	if p.config.generational {
		t.Stamp |= raw.Watched
	}
	switch {
	case p.config.MoveAll:
		t.Evacuation = space.EvacuateAll
	case d == Defrag, d == Nursery && p.sparseYoung:
		t.Evacuation = space.EvacuateSparse
	}
	for _, s := range p.Spaces {
		if s != nil {
			s.Prepare(t)
		}
	}
	return d
}

// An Outcome is what tracing found.
type Outcome struct {
	Survived  int // bytes
	Roots     int // slots
	Mutators  int
	Requested bool // by the runtime, and not by allocation
	Shrink    bool // give back spare memory at once, and not over several collections
}

// Sweep reclaims what t did not reach, and sets the next allowance.
func (p *Plan) Sweep(t *space.Trace, o Outcome) {
	occupied := 0
	for _, s := range p.Spaces {
		if s != nil {
			s.Sweep(t)
			occupied += s.Occupied()
		}
	}
	if t.Nursery {
		p.sparseYoung = o.Survived < p.pacer.spent()/8
	}
	p.pacer.collected(occupied, t.Nursery, o)
	p.remembers = p.config.generational && (!p.pacer.last || o.Requested)
	switch live := max(0, o.Survived-p.Large.Survived()-p.Immortal.Occupied()); {
	case p.config.kind == block.Copy:
		p.waste = p.Small.Occupied() - live
	case p.config.kind == block.Immix && !t.Nursery:
		p.measureWaste(live)
	}
}

// measureWaste finds the Immix space fragmented if its marked lines are half
// empty, or if it has more holes than will be filled before it is traced again.
func (p *Plan) measureWaste(live int) {
	const negligible = 8 * block.Size
	blocks, lines := p.Pool.Lent(block.Immix), p.Small.Occupied()
	p.waste, p.lineWaste = blocks-live, lines-live
	p.fragmented = p.lineWaste > max(live, negligible) || blocks-lines > max(p.pacer.ceiling-p.pacer.used, negligible)
}

// Used returns the bytes of objects and charges after the last collection.
func (p *Plan) Used() int { return p.pacer.used }

// Needed returns Used as of the last full collection, with the reserve for copying.
func (p *Plan) Needed() int { return p.pacer.needed }

// Allocated returns the bytes that mutators have drawn since the last collection.
func (p *Plan) Allocated() int { return p.pacer.spent() }
