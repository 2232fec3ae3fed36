package plan

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/internal/tracer"
)

// What one pause does, of the phases that have no schedule of their own.
const (
	entriesInAPause = 16 << 10
	blocksInAPause  = 1 << 10
)

// A cycle collects the old objects of a genImmix heap without a long pause. Each of its
// steps follows a nursery collection that promoted, so no object is young.
//
//  1. Marking: see [tracer.Marker]. Whenever that runs dry, the hook gets a step. Once
//     both are done in one pause, the hook's Process ends the marking.
//  2. Pruning: the heap drops the dead from its lists, while the marks still stand.
//  3. Sweeping: in each pause, and as allocation needs holes.
//
// Until sweeping starts, allocation goes by the free maps of the sweep before, and
// whatever is promoted is marked. No old object moves during a cycle.
type cycle struct {
	*immix
	phase  phase
	marker *tracer.Marker
}

type phase uint8

const (
	idle phase = iota
	marking
	pruning
	sweeping
)

func (c *cycle) start(w World) { c.phase, c.marker = marking, w.StartMarking() }

// marks reports whether new old objects have to be marked.
func (c *cycle) marks() bool { return c.phase == marking || c.phase == pruning }

// scanner returns what objects that were born old need, if anything.
func (c *cycle) scanner() space.RowFunc {
	switch c.phase {
	case marking:
		return c.marker.ScanRow
	case pruning:
		return space.EachInRow(nil)
	}
	return nil
}

// advance does this pause's share of the cycle, if there is one.
func (c *cycle) advance(w World, o pacer.Order) pacer.Outcome {
	entries, blocks := o.Share(entriesInAPause), o.Share(blocksInAPause)
	if c.phase == marking {
		return c.mark(w, o, entries)
	}
	if c.phase == pruning {
		if !w.Prune(entries) {
			return pacer.Outcome{Phase: pacer.Closing}
		}
		c.Sweep()
		c.main.StartSweep()
		c.phase = sweeping
	}
	if c.phase == sweeping {
		if !c.main.SweepSome(blocks) {
			return pacer.Outcome{Phase: pacer.Sweeping}
		}
		c.phase = idle
		return pacer.Outcome{Swept: true}
	}
	return pacer.Outcome{}
}

func (c *cycle) mark(w World, o pacer.Order, entries int) pacer.Outcome {
	out, before := pacer.Outcome{Phase: pacer.Marking}, c.marker.Progress()
	slice := func() bool { return c.marker.Slice(o.Slice(c.marker.Progress())) }
	if slice() {
		// In a hurry, the Process that follows might as well do all.
		out.Phase, out.Complete = pacer.Closing, o.Hurry || w.StepHook(entries) && slice()
	}
	out.Marked = c.marker.Progress()
	out.Sliced = out.Marked - before
	return out
}

func (c *cycle) finish(w World, o pacer.Order) pacer.Outcome {
	w.FinishMarking()
	c.phase = pruning
	out := c.advance(w, o)
	out.Depth = pacer.Finish
	return out
}

// abandon makes way for a collection in one pause, which has to start from no marks.
func (c *cycle) abandon() {
	switch c.phase {
	case marking:
		c.marker.Finish()
		fallthrough
	case pruning:
		c.main.ClearMarks()
		c.Fixed.ClearMarks()
		c.Large.ClearMarks()
	case sweeping:
		c.main.SweepSome(block.Unlimited)
	}
	c.phase = idle
}
