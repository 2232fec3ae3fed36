package plan

import (
	"sync/atomic"

	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// genImmix adds generations to immix.
//
// Mutators take empty blocks, which the pool hands out again and again, so they stay
// in the cache. A nursery collection copies the survivors into the holes between old
// objects. One that is wide or pinned, or finds no room, becomes old where it is, so
// there is no copy reserve. While nearly all survive, objects are born old instead, in the
// holes, and a nursery collection only books the memory that they took.
//
// Old objects are collected by a cycle, or in one pause.
type genImmix struct {
	immix
	cycle cycle
	wide  atomic.Int64 // bytes of wide objects made since the last collection
}

// GenImmix is a [Maker].
func GenImmix(c Config) Plan {
	p := &genImmix{immix: immix{NewBase(c), space.NewImmix(c.Pool, space.MovesYoung)}}
	p.cycle.immix = &p.immix
	return p
}

func (*genImmix) Traits() pacer.Traits {
	return pacer.Traits{Collects: true, Generational: true, Incremental: true}
}

func (p *genImmix) Alloc(b *space.Buffers, r Request) Memory {
	r.walkable = r.Pretenured && p.cycle.marks()
	memory := p.alloc(b, r, !r.Pretenured)
	if memory.Start != 0 && r.Size > raw.MaxSmall {
		p.wide.Add(int64(r.Size))
	}
	return memory
}

func (p *genImmix) Collect(w World, o pacer.Order) pacer.Outcome {
	out := p.collect(w, o)
	out.Unusable, out.Wide = p.main.Unusable(), int(p.wide.Swap(0))
	return out
}

func (p *genImmix) collect(w World, o pacer.Order) pacer.Outcome {
	switch o.Depth {
	case pacer.Nursery:
		return p.collectNursery(w, o)
	case pacer.Finish:
		return p.cycle.finish(w, o)
	}
	p.cycle.abandon()
	w.Trace(tracer.Spec{Watch: true})
	return p.FinishFull(w, o, p.main, p.MoveAll)
}

func (p *genImmix) collectNursery(w World, o pacer.Order) pacer.Outcome {
	spec, fate := tracer.Spec{Young: true, Watch: true, Target: p.main}, space.Promoted
	if o.Pretenure {
		scan := p.cycle.scanner()
		spec.Target, spec.Pretenured = nil, p.main.Pretenure(scan)+p.Fixed.Pretenure(scan)+p.Large.Pretenure(scan)
	}
	if o.Mark && p.cycle.phase == idle {
		p.cycle.start(w)
		spec.AllRoots = true
	}
	switch p.cycle.phase {
	case marking:
		spec.Marker, fate = p.cycle.marker, space.PromotedMarked
	case pruning:
		fate = space.PromotedMarked
	case idle:
		if spec.Age = o.Age; o.Age {
			fate = space.Aged
		}
	}
	w.Trace(spec)
	p.SweepYoung(fate)
	p.main.SweepYoung(fate)

	out := p.cycle.advance(w, o)
	out.Aged, out.Pretenured, out.Held = spec.Age, spec.Target == nil, p.main.Held()
	return out
}
