package process

import (
	"slices"
	"unsafe"

	"example.com/weft.git/gccore/object"
)

// A Kind is the set of registered holders that share a [Spec].
type Kind struct {
	spec   Spec
	charge meter
	lanes  lanes[activity]

	// The holders that have been through a collection, and their places.
	old       []*chunk
	oldPlaces int
}

// An activity is what one thread has done since the last collection.
type activity struct {
	young   []*chunk
	touched []span // places in old holders that may have young referents
	flooded bool   // they are too many to list, so look at all
}

// A span is the places of a holder from first up to end.
type span struct {
	holder     object.Ref
	first, end int
}

const spanBytes = int(unsafe.Sizeof(span{}))

// Register adds a holder, which stays registered until it dies. No two threads
// that run at once may give the same number, and numbers should be small.
func (k *Kind) Register(thread int, holder object.Ref) {
	l := k.lanes.of(thread)
	if n := len(l.young); n == 0 || l.young[n-1].n == chunkHolders {
		l.young = append(l.young, k.newChunk())
	}
	c := l.young[len(l.young)-1]
	c.holders[c.n] = holder
	c.n++
}

// Touch tells the next nursery collection to look at one place of a registered
// holder, though the holder is old.
func (k *Kind) Touch(thread int, holder object.Ref, i int) {
	l := k.lanes.of(thread)
	if n := len(l.touched); n > 0 {
		if last := &l.touched[n-1]; last.holder == holder && last.first <= i && i <= last.end {
			last.end = max(last.end, i+1)
			return
		}
	}
	// With this many, looking at all costs no more than a few places for each.
	if l.flooded = l.flooded || len(l.touched) > 64+k.oldPlaces/8; l.flooded {
		return
	}
	before := cap(l.touched)
	if l.touched = append(l.touched, span{holder, i, i + 1}); cap(l.touched) > before {
		k.charge((cap(l.touched) - before) * spanBytes)
	}
}

// takeDue removes and returns what a collection has to look at.
func (k *Kind) takeDue(nursery bool) (due []*chunk, touched []span) {
	all := !nursery || slices.ContainsFunc(k.lanes.all(), func(l *lane[activity]) bool { return l.own.flooded })
	if all {
		due, k.old, k.oldPlaces = k.old, nil, 0
	}
	for _, lane := range k.lanes.all() {
		l := &lane.own
		due = append(due, l.young...)
		if !all {
			touched = append(touched, l.touched...)
		}
		if l.touched != nil {
			k.charge(-cap(l.touched) * spanBytes)
		}
		*l = activity{}
	}
	return due, touched
}

func (k *Kind) reset() {
	k.lanes.reset()
	k.old, k.oldPlaces = nil, 0
}
