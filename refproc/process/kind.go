package process

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/gccore/object"
)

// A Kind is the set of registered holders that share a [Spec].
//
// Between collections, each thread writes to a lane of its own, which it names
// by a small number. A collection empties the lanes. Stopping the world orders
// the two, so neither takes a lock.
type Kind struct {
	spec   Spec
	charge func(bytes int)

	growing sync.Mutex // for adding a lane
	lanes   atomic.Pointer[[]*lane]

	// The holders that have been through a collection, and their places.
	old       []*chunk
	oldPlaces int
}

// A lane holds what one thread has done since the last collection.
type lane struct {
	young   []*chunk
	touched []span // places in old holders that may have young referents
	flooded bool   // they are too many to list, so look at all

	_ [64]byte // keeps lanes out of each other's cache lines
}

// A span is the places of a holder from first up to end.
type span struct {
	holder     object.Ref
	first, end int
}

const spanBytes = int(unsafe.Sizeof(span{}))

// Register adds a holder, which stays registered until it dies.
func (k *Kind) Register(thread int, holder object.Ref) {
	l := k.lane(thread)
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
	l := k.lane(thread)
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

// Holders yields every registered holder, including those that have died since
// the last collection. The world must be stopped.
func (k *Kind) Holders() iter.Seq[object.Ref] {
	return func(yield func(object.Ref) bool) {
		chunks := slices.Clone(k.old)
		for _, l := range k.allLanes() {
			chunks = append(chunks, l.young...)
		}
		for _, c := range chunks {
			for _, holder := range c.holders[:c.n] {
				if !yield(holder) {
					return
				}
			}
		}
	}
}

func (k *Kind) allLanes() []*lane {
	if lanes := k.lanes.Load(); lanes != nil {
		return *lanes
	}
	return nil
}

func (k *Kind) lane(thread int) *lane {
	if lanes := k.allLanes(); thread < len(lanes) {
		return lanes[thread]
	}
	return k.addLane(thread)
}

func (k *Kind) addLane(thread int) *lane {
	k.growing.Lock()
	defer k.growing.Unlock()
	lanes := k.allLanes()
	for len(lanes) <= thread {
		lanes = append(lanes, new(lane))
	}
	k.lanes.Store(&lanes)
	return lanes[thread]
}

// takeDue removes and returns what a collection has to look at.
func (k *Kind) takeDue(nursery bool) (due []*chunk, touched []span) {
	all := !nursery || slices.ContainsFunc(k.allLanes(), func(l *lane) bool { return l.flooded })
	if all {
		due, k.old, k.oldPlaces = k.old, nil, 0
	}
	for _, l := range k.allLanes() {
		due = append(due, l.young...)
		if !all {
			touched = append(touched, l.touched...)
		}
		if l.touched != nil {
			k.charge(-cap(l.touched) * spanBytes)
		}
		*l = lane{}
	}
	return due, touched
}

func (k *Kind) reset() {
	k.lanes.Store(nil)
	k.old, k.oldPlaces = nil, 0
}
