package process

import (
	"math/bits"
	"slices"
	"sync"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A Kind is the set of registered holders that share a [Spec].
type Kind struct {
	Spec
	number  int // in its processor
	memory  trace.Memory
	price   int // bytes set aside for each place
	buffers perThread[buffer]

	// Mutators add to the lists under mu, a buffer at a time. A collection needs no lock.
	mu sync.Mutex
	// The holders are in three parts. The first needs no further look in the marking
	// that is going on, and is otherwise empty.
	//
	//	| settled | old | young |
	holders      []object.Ref
	settled, old part
	paid         int // places, in all holders
	fresh        int // old holders and doubts that the last collection added
	// Places of old holders that need a look all the same. The doubts are for the marking,
	// and the rest were touched since the last promotion.
	spans   []span
	doubts  int
	touches int
	flooded bool // touches were too many to list, so look at all
	busy    bool // the collection in hand has something to look at
}

// A part is the holders before some index, and the places that they have room for.
type part struct{ end, room int }

// A span is some of 64 adjacent places, of a holder or among the finalizers.
type span struct {
	holder object.Ref
	first  int
	mask   uint64
}

func (s span) places(yield func(int) bool) {
	for mask := s.mask; mask != 0 && yield(s.first+bits.TrailingZeros64(mask)); {
		mask &= mask - 1
	}
}

// A buffer is what one thread has done and not yet added to the kind's lists.
type buffer struct {
	holders []object.Ref
	spans   []span
	touches int
	room    int // in the holders
}

const (
	bufferSize = 64
	// A heap that is past its limit collects at its next allocation, so few touches come before that.
	// They are still listed, or that collection would have to look at every place.
	spansPastLimit = 1024
)

// Price returns the bytes that are set aside for each place of a holder.
func (k *Kind) Price() int { return k.price }

func (k *Kind) places(holder object.Ref) int {
	if k.Len == nil {
		return 1
	}
	return k.Len(holder)
}

// room returns how many places a holder can come to have, given how many it has.
func (k *Kind) room(holder object.Ref, places int) int {
	if k.Cap != nil {
		return k.Cap(holder)
	}
	return places
}

// Register adds a holder, which stays registered until it dies. No two threads
// that run at once may give the same number, and numbers should be small.
func (k *Kind) Register(thread int, holder object.Ref) {
	l, room := k.buffers.of(thread, (*perThread[buffer]).add), 1
	if l.holders = append(l.holders, holder); k.Len != nil || k.Cap != nil {
		room = k.room(holder, k.places(holder))
	}
	if l.room += room; len(l.holders) == bufferSize || l.room > bufferSize {
		k.flush(l)
	}
}

// Touch tells the next collection to look at one place of a registered holder, though
// the holder is old.
func (k *Kind) Touch(thread int, holder object.Ref, i int) {
	l, first, bit := k.buffers.of(thread, (*perThread[buffer]).add), i&^63, uint64(1)<<(i&63)
	if n := len(l.spans); n == 0 || l.spans[n-1].holder != holder || l.spans[n-1].first != first {
		if n == bufferSize {
			k.flush(l)
		}
		l.spans = append(l.spans, span{holder, first, 0})
	}
	if last := &l.spans[len(l.spans)-1]; last.mask&bit == 0 {
		last.mask |= bit
		l.touches++
	}
}

func (k *Kind) flush(l *buffer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holders = append(trace.Grow(k.memory, k.holders, len(l.holders)), l.holders...)
	k.paid += l.room
	withinLimit := k.memory.Reserve(l.room * k.price)
	k.touches += l.touches
	if len(l.spans) > 0 {
		listed := len(k.spans) - k.doubts
		k.flooded = k.flooded || !withinLimit && listed > spansPastLimit || k.touches > bufferSize+k.old.room || listed > k.mostSpans()
	}
	if !k.flooded {
		k.spans = append(trace.Grow(k.memory, k.spans, len(l.spans)), l.spans...)
	}
	*l = buffer{holders: l.holders[:0], spans: l.spans[:0]}
}

// mostSpans is where looking at all places costs only a few for each that is listed.
func (k *Kind) mostSpans() int { return bufferSize + k.old.room/8 }

// gather completes the lists at the start of a collection, and is done with a kind that has
// nothing in it to look at.
func (k *Kind) gather(c trace.Collection, stepping bool) {
	for _, l := range k.buffers.all() {
		if len(l.own.holders)+len(l.own.spans) > 0 {
			k.flush(&l.own)
		}
	}
	skipped, spans := k.due(c)
	if k.busy = c.Judges() && (skipped.end < len(k.holders) || len(spans) > 0); !k.busy {
		k.collected(c, part{len(k.holders), k.paid}, stepping)
	}
}

// due returns the holders that a collection can pass over, and the places among them
// that it cannot.
func (k *Kind) due(c trace.Collection) (part, []span) {
	switch {
	case c.Nursery() && !k.flooded:
		return k.old, k.spans[k.doubts:]
	case !c.Nursery() && c.Marking():
		return k.settled, k.spans
	}
	return part{}, nil
}

// collected records what a collection left.
func (k *Kind) collected(c trace.Collection, survivors part, stepping bool) {
	k.holders = k.holders[:survivors.end]
	if k.paid != survivors.room {
		k.memory.Reserve((survivors.room - k.paid) * k.price)
		k.paid = survivors.room
	}
	if !c.Promotes() {
		return
	}
	k.fresh = survivors.end - k.old.end + k.touches
	// What was touched may have been settled before.
	k.old, k.doubts = survivors, len(k.spans)
	if !c.Nursery() || !stepping || k.flooded || k.doubts > k.mostSpans()+len(k.holders) {
		k.settled, k.spans, k.doubts = part{}, k.spans[:0], 0
	}
	if k.touches, k.flooded = 0, false; !c.Nursery() {
		k.holders, k.spans = trace.Shrink(k.memory, k.holders), trace.Shrink(k.memory, k.spans)
	}
}

// forget drops the holders that a full collection has freed since it kept them.
func (k *Kind) forget(freed func(holder object.Ref) bool) {
	paid := k.paid
	k.holders = slices.DeleteFunc(k.holders, func(holder object.Ref) bool {
		if !freed(holder) {
			return false
		}
		k.paid -= k.room(holder, k.places(holder))
		return true
	})
	k.old = part{len(k.holders), k.paid}
	k.memory.Reserve((k.paid - paid) * k.price)
}

func (k *Kind) reset() {
	k.buffers.reset()
	k.holders, k.settled, k.old, k.paid = nil, part{}, part{}, 0
	k.spans, k.doubts, k.touches, k.flooded = nil, 0, 0, false
}
