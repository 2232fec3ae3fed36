package plan

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// immix marks in place, and moves objects only to compact.
type immix struct {
	Base
	main *space.Immix
}

// Immix is a [Maker].
func Immix(c Config) Plan { return &immix{NewBase(c), space.NewImmix(c.Pool, space.MovesNothing)} }

func (*immix) Traits() pacer.Traits { return pacer.Traits{Collects: true} }

func (p *immix) Spaces() []space.Space { return p.With(p.main) }

func (p *immix) Alloc(b *space.Buffers, r Request) Memory { return p.alloc(b, r, false) }

func (p *immix) alloc(b *space.Buffers, r Request, fresh bool) Memory {
	switch {
	case r.Small():
		return AllocSmall(p.main, b, r, fresh)
	case r.Immortal || r.Size > block.MaxRun:
		return p.Base.Alloc(b, r)
	}
	return allocIn(p.main, b, &b.Wide, r.Size, r.strategy())
}

func (p *immix) Collect(w World, o pacer.Order) pacer.Outcome {
	w.Trace(tracer.Spec{})
	return p.FinishFull(w, o, p.main, p.MoveAll)
}
