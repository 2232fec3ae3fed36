// Package plan composes spaces into collectors. A plan owns its collection: which
// spaces there are, what goes where, what each trace moves, and the order of phases.
// Package pacer decides when to collect, and the heap supplies the roots.
//
// docs/adding-a-plan.md builds one step by step.
package plan

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// A Plan is the collector of one heap.
type Plan interface {
	Traits() pacer.Traits

	// Spaces returns every space, in the order in which they were made.
	Spaces() []space.Space

	// Alloc returns memory for one object, or zero if a collection must come first.
	// Mutators call it at once, each with its own buffers.
	Alloc(b *space.Buffers, r Request) Memory

	// Collect does one collection while the world is stopped, and fills in the plan's
	// part of the outcome.
	Collect(w World, o pacer.Order) pacer.Outcome
}

// A Maker returns a plan with no objects.
type Maker func(Config) Plan

// Config is what a heap gives its plan.
type Config struct {
	Pool    *block.Pool
	MoveAll bool // move all that can move, to expose stale references
}

// A Request asks for the memory of one object.
type Request struct {
	Size       int // of its whole extent
	Immortal   bool
	Text       bool // it is all payload, and of a length of its own
	Pretenured bool // it is born old, and the next collection will have an order to Pretenure

	walkable bool
}

// strategy returns how to allocate an object that is likely to stay where it is put.
func (r Request) strategy() space.Strategy {
	return space.Strategy{Zero: r.walkable || r.Small(), Occupy: r.Pretenured && !r.walkable}
}

// Small reports whether the request is for an ordinary object that is not wide.
func (r Request) Small() bool { return r.Size <= raw.MaxSmall && !r.Immortal }

// Memory answers a Request.
type Memory struct {
	Start raw.Addr
	Dirty bool // it has yet to be zeroed
}

// A World is a stopped heap, as its plan sees it.
type World interface {
	// Trace reaches all that the roots and the hook keep alive. It leaves marks on
	// the survivors that it visited, for the spaces to sweep by.
	Trace(tracer.Spec)

	// Compact packs a space after a full Trace, and updates every reference.
	Compact(*space.Immix)

	// The rest is for marking beside the mutators; cycle.go uses them in this order.

	StartMarking() *tracer.Marker
	// StepHook lets the hook look at some entries, and reports whether it is done.
	StepHook(entries int) bool
	// FinishMarking runs the hook.
	FinishMarking()
	// Prune drops some dead objects from the heap's lists, and reports whether it is done.
	Prune(entries int) bool
}

// Base has the two spaces that every plan needs, and that never move an object.
type Base struct {
	Config
	Fixed *space.Immix // immortal objects, and wide ones that have no other place
	Large *space.Large // those that do not fit in a chunk
}

// NewBase makes a plan's first two spaces.
func NewBase(c Config) Base {
	return Base{c, space.NewImmix(c.Pool, space.MovesNothing), space.NewLarge(c.Pool)}
}

// With returns the base's spaces and then the plan's own.
func (p *Base) With(own ...space.Space) []space.Space {
	return append([]space.Space{p.Fixed, p.Large}, own...)
}

// Alloc implements [Plan] for any request.
func (p *Base) Alloc(b *space.Buffers, r Request) Memory {
	if r.Size > block.MaxRun {
		start, dirty := p.Large.Alloc(r.Size)
		return Memory{start, dirty}
	}
	return allocIn(p.Fixed, b, &b.Fixed, r.Size, r.strategy())
}

func allocIn(s *space.Immix, b *space.Buffers, bump *space.Bump, size int, how space.Strategy) Memory {
	start := s.Alloc(bump, size, how, &b.Affinity)
	return Memory{start, bump.Dirty()}
}

// AllocSmall bumps through a space. With fresh set, it prefers empty blocks to holes.
func AllocSmall(s *space.Immix, b *space.Buffers, r Request, fresh bool) Memory {
	how := r.strategy()
	how.Fresh = fresh
	if r.Pretenured && s.Frugal() {
		b.Apart().BySize = true // until the buffers are retired
	}
	bump := b.For(r.Size, r.Text)
	if how.Occupy && bump != &b.Small {
		// Old holes are not in the cache, so each object is zeroed as it is made, except for bytes that
		// are copied in. Without Occupy the marker may read a hole, and needs the zeros.
		how.Zero = false
	}
	return allocIn(s, b, bump, r.Size, how)
}

// Sweep sweeps the base's spaces after a full trace.
func (p *Base) Sweep() {
	p.Fixed.Sweep()
	p.Large.Sweep()
}

// SweepYoung sweeps the base's spaces after a nursery collection.
func (p *Base) SweepYoung(fate space.Fate) {
	p.Fixed.SweepYoung(fate)
	p.Large.SweepYoung(fate)
}

// FinishFull ends a full collection of a plan whose other space is s: it compacts
// that if the order says so, and sweeps.
func (p *Base) FinishFull(w World, o pacer.Order, s *space.Immix, moveAll bool) pacer.Outcome {
	out := pacer.Outcome{Depth: max(o.Depth, pacer.Full), Swept: true}
	if o.InPlace {
		out.Depth = pacer.Full
	} else if o.Depth == pacer.Compact || moveAll {
		w.Compact(s)
	}
	p.Sweep()
	s.Sweep()
	out.Holes, out.Gaps = s.Waste()
	out.Unusable = s.Unusable()
	return out
}
