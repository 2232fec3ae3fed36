package plan

import (
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// semiSpace copies all small objects to empty blocks in each collection. One that is
// pinned, or finds no room, stays where it is.
type semiSpace struct {
	Base
	small *space.Immix
}

// SemiSpace is a [Maker].
func SemiSpace(c Config) Plan { return &semiSpace{NewBase(c), space.NewImmix(c.Pool, space.MovesAll)} }

func (*semiSpace) Traits() pacer.Traits { return pacer.Traits{Collects: true} }

func (p *semiSpace) Spaces() []space.Space { return p.With(p.small) }

func (p *semiSpace) Alloc(b *space.Buffers, r Request) Memory {
	if r.Small() {
		return AllocSmall(p.small, b, r, false)
	}
	return p.Base.Alloc(b, r)
}

func (p *semiSpace) Collect(w World, o pacer.Order) pacer.Outcome {
	w.Trace(tracer.Spec{Target: p.small, Alone: o.LastResort})
	return p.FinishFull(w, o, p.small, false)
}

// markSweep never moves an object.
type markSweep struct {
	Base
	small *space.MarkSweep
}

// MarkSweep is a [Maker].
func MarkSweep(c Config) Plan { return &markSweep{NewBase(c), space.NewMarkSweep(c.Pool)} }

func (*markSweep) Traits() pacer.Traits { return pacer.Traits{Collects: true} }

func (p *markSweep) Spaces() []space.Space { return p.With(p.small) }

func (p *markSweep) Alloc(b *space.Buffers, r Request) Memory {
	if r.Small() {
		return Memory{Start: p.small.Alloc(b, r.Size)}
	}
	return p.Base.Alloc(b, r)
}

func (p *markSweep) Collect(w World, _ pacer.Order) pacer.Outcome {
	w.Trace(tracer.Spec{})
	p.Sweep()
	p.small.Sweep()
	return pacer.Outcome{Depth: pacer.Full, Swept: true}
}

// noGC never collects.
type noGC struct{ Base }

// NoGC is a [Maker].
func NoGC(c Config) Plan { return &noGC{NewBase(c)} }

func (*noGC) Traits() pacer.Traits { return pacer.Traits{} }

func (p *noGC) Spaces() []space.Space {
	return []space.Space{allLive{p.Fixed, p.Fixed.EachAllocated}, allLive{p.Large, p.Large.EachAllocated}}
}

func (p *noGC) Alloc(b *space.Buffers, r Request) Memory {
	if r.walkable = true; r.Small() {
		return AllocSmall(p.Fixed, b, r, false)
	}
	return p.Base.Alloc(b, r)
}

func (*noGC) Collect(World, pacer.Order) pacer.Outcome { panic("gccore: NoGC was asked to collect") }

// allLive is a space in which every object counts as marked.
type allLive struct {
	space.Space
	each func(func(raw.Addr))
}

func (s allLive) Each(f func(raw.Addr)) { s.each(f) }
