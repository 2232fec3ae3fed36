package gccore

import (
	"example.com/weft.git/gccore/internal/agelist"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

// A listSweep updates the lists that name objects without keeping them alive. After a marking
// that ran beside the mutators, that is done in pieces, by the marks.
type listSweep struct {
	collection trace.Collection // if not nil, the whole sweep after this one
	start      bool             // or else the start of the pieces
	entries    int              // or else a piece of at most this size
}

// sweepList is the sweep of a list whose entries have their objects at where.
func sweepList[T any](l *agelist.List[T], s listSweep, where func(*T) *Ref, died func(*T)) int {
	c := s.collection
	keep := func(entry *T) (reached bool) {
		if o := where(entry); c != nil {
			*o, reached = c.Locate(*o)
		} else {
			reached = block.Marked(raw.Addr(*o))
		}
		if !reached {
			died(entry)
		}
		return reached
	}
	switch {
	case s.start:
		l.StartPruning()
	case c == nil:
		return l.Prune(s.entries, keep)
	default:
		if l.Sweep(c.Nursery(), keep); c.Promotes() {
			l.Promote()
		}
	}
	return 0
}

// sweepLists returns how many entries a piece looked at.
func (h *Heap) sweepLists(s listSweep) (pruned int) {
	pruned = h.pinners.sweep(s)
	for _, l := range h.hosts {
		piece := s
		piece.entries -= pruned
		pruned += l.sweep(piece)
	}
	return pruned
}

var refEntrySize = agelist.EntrySize[Ref]()

// pinners are the objects whose layout is Pinning.
type pinners struct {
	list agelist.List[Ref]
	heap *Heap
}

func (p *pinners) add(o Ref) {
	p.list.Add(o)
	p.heap.pool.Reserve(refEntrySize)
}

func (p *pinners) sweep(s listSweep) int {
	before := p.list.Len()
	n := sweepList(&p.list, s, func(o *Ref) *Ref { return o }, func(*Ref) {})
	if dead := before - p.list.Len(); dead > 0 {
		p.heap.pool.Uncharge(dead * refEntrySize)
	}
	return n
}
