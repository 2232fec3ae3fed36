package space

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
)

// An Evacuation says how eagerly a collection moves objects, in spaces that
// have the choice.
type Evacuation uint8

// The degrees of evacuation.
const (
	EvacuateNone   Evacuation = iota
	EvacuateSparse            // young objects, or in a full collection the emptiest blocks
	EvacuateAll
)

// A Trace is the policy of one collection, as data. The plan fills it in, and
// workers only read it.
type Trace struct {
	Mark  raw.Header // the state of a reached object
	Stamp raw.Header // Mark, and the flags that every survivor gets

	Nursery    bool
	Evacuation Evacuation
	Census     bool // workers count each block's live bytes
	Poison     bool

	Target Small // where copies go; set by the Prepare of a space that moves
	Solo   bool  // only the leader may trace; set by Prepare too
	Shared bool  // several workers are tracing; changes only between stages
}

// Claim replaces a header that was h, and reports false if another worker
// replaced it first. Marking and forwarding both go through it, so an object
// gets exactly one first visit and one surviving version.
func (t *Trace) Claim(o raw.Addr, h, next raw.Header) bool {
	if t.Shared {
		return o.SwapHeader(h, next)
	}
	o.SetHeader(next)
	return true
}

// Marked returns h as it is on a survivor.
func (t *Trace) Marked(h raw.Header) raw.Header {
	return h&^(raw.StateBits|raw.Pinned) | t.Stamp
}

// Locate reports whether o has been reached, and where it now is.
func (t *Trace) Locate(o raw.Addr) (raw.Addr, bool) {
	h := o.Header()
	if h&raw.StateBits == raw.Forwarded {
		return h.Forwardee(), true
	}
	return o, h&raw.StateBits == t.Mark
}

// Pin keeps o where it is in this collection. It must come before any tracing.
func (t *Trace) Pin(o raw.Addr) {
	if h := o.Header(); h&raw.StateBits != t.Mark {
		o.SetHeader(h | raw.Pinned)
	}
	if t.Census && t.Evacuation == EvacuateSparse {
		// The block cannot be freed, so neither this round nor the next should try.
		info := block.InfoOf(o)
		info.Evacuate = false
		info.Live.Store(block.Size)
	}
}

// Buffers returns empty buffers for a worker's copies.
func (t *Trace) Buffers() Buffers {
	if t.Nursery {
		return Buffers{Owner: block.NurseryCollector}
	}
	return Buffers{Owner: block.FullCollector}
}

// Visit keeps o alive: as a copy in b if b is not nil, o is not pinned and there
// is room, and otherwise where it is.
func (t *Trace) Visit(o raw.Addr, b *Buffers) (now raw.Addr, first bool) {
	for {
		h := o.Header()
		switch h & raw.StateBits {
		case t.Mark:
			return o, false
		case raw.Forwarded:
			return h.Forwardee(), false
		}
		now, next := o, t.Marked(h)
		if b != nil && h&raw.Pinned == 0 && !b.exhausted {
			// The loser of a race leaves its copy unmarked in the line table.
			if to := t.copy(o, next, b); to != 0 {
				now, next = to, raw.Header(to)|raw.Forwarded
			}
		}
		if t.Claim(o, h, next) {
			return now, true
		}
	}
}

// Evacuating returns b if o's block is being evacuated, for [Trace.Visit].
func Evacuating(o raw.Addr, b *Buffers) *Buffers {
	if block.InfoOf(o).Evacuate {
		return b
	}
	return nil
}

func (t *Trace) copy(o raw.Addr, h raw.Header, b *Buffers) raw.Addr {
	size := h.SmallSize()
	storeHash := h&(raw.Hashed|raw.HashStored) == raw.Hashed
	if storeHash {
		h |= raw.HashStored
	}
	to := b.Small.Try(h.SmallSize())
	if to == 0 {
		if to = t.Target.Alloc(b, h.SmallSize(), false); to == 0 {
			b.exhausted = true
			return 0
		}
	}
	to.SetHeader(h)
	raw.CopyBody(to, o, size)
	if storeHash {
		(to + raw.Addr(size)).Store(addressHash(o))
	}
	return to
}
