package plan

import (
	"example.com/weft.git/gccore/internal/pacer"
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
	return p.alloc(b, r, !r.Pretenured)
}

func (p *genImmix) Collect(w World, o pacer.Order) pacer.Outcome {
	switch o.Depth {
	case pacer.Nursery:
		return p.collectNursery(w, o)
	case pacer.Finish:
		out := p.cycle.finish(w, o)
		out.Unusable = p.main.Unusable()
		return out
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
	out.Unusable = p.main.Unusable()
	return out
}
