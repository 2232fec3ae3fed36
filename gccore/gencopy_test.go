package gccore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/plan"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// This file is the code of docs/adding-a-plan.md.

// genCopy is a generational copying collector: a nursery in front of a semispace.
type genCopy struct {
	plan.Base
	nursery, mature *space.Immix
}

func newGenCopy(c plan.Config) plan.Plan {
	return &genCopy{
		Base:    plan.NewBase(c),
		nursery: space.NewImmix(c.Pool, space.MovesAll),
		mature:  space.NewImmix(c.Pool, space.MovesAll),
	}
}

func (p *genCopy) Spaces() []space.Space { return p.With(p.nursery, p.mature) }

func (*genCopy) Traits() pacer.Traits { return pacer.Traits{Collects: true, Generational: true} }

func (p *genCopy) Alloc(b *space.Buffers, r plan.Request) plan.Memory {
	if r.Small() {
		return plan.AllocSmall(p.nursery, b, r, false)
	}
	return p.Base.Alloc(b, r)
}

func (p *genCopy) Collect(w plan.World, o pacer.Order) pacer.Outcome {
	if o.Depth == pacer.Nursery {
		return p.collectNursery(w)
	}
	return p.collectAll(w, o)
}

func (p *genCopy) collectNursery(w plan.World) pacer.Outcome {
	w.Trace(tracer.Spec{Young: true, Watch: true, Target: p.mature})
	p.SweepYoung(space.Promoted)
	p.nursery.SweepYoung(space.Promoted)
	p.mature.SweepYoung(space.Promoted)
	return pacer.Outcome{Depth: pacer.Nursery}
}

func (p *genCopy) collectAll(w plan.World, o pacer.Order) pacer.Outcome {
	w.Trace(tracer.Spec{Watch: true, Target: p.mature})
	out := p.FinishFull(w, o, p.mature, false)
	p.nursery.Sweep()
	return out
}

func TestGenCopyPassesTheRandomPrograms(t *testing.T) {
	for i, c := range gctest.Matrix() {
		if c.Options.Plan != gccore.GenImmix {
			continue
		}
		c.Setup = func(h *gccore.Heap) { gccore.UsePlan(h, newGenCopy) }
		c.Options.Debug = gccore.Debug{Poison: true, Verify: i%2 == 0}
		require.NoError(t, gctest.Run(c, uint64(i), size(600, 150)))
	}
}

func TestGenCopyIsGenerationalAndCopies(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 8 << 20})
	f.Close()
	gccore.UsePlan(f.heap, newGenCopy)
	f = f.sibling("main")
	defer f.Close()

	o := f.Root(f.newNode(1))
	young := o.Get()
	require.NoError(t, f.CollectNursery())
	old := o.Get()
	f.churn(1 << 20)
	assert.NotEqual(t, young, old)
	assert.Equal(t, old, o.Get())
	require.NoError(t, f.Collect())
	assert.NotEqual(t, old, o.Get())

	list, length := f.fill()
	assert.Equal(t, length, listLength(list.Get()))
	assert.InDelta(t, 4<<20, 32*length, 1<<19, "half of the limit is the copy reserve")
}
