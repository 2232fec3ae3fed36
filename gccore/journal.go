package gccore

import (
	"slices"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
)

// A journal holds what the next collection needs to know of a mutator's doings.
type journal struct {
	// The remembered set: old objects, and groups of slots in large ones, that may
	// refer to young objects.
	objects []raw.Addr
	slots   []space.LargeSlot

	// New objects that the heap keeps lists of.
	immortals, pinners []raw.Addr
}

func (j *journal) enrol(o raw.Addr, r order) {
	if r.immortal {
		j.immortals = append(j.immortals, o)
	}
	if r.layout.pinning {
		j.pinners = append(j.pinners, o)
	}
}

// absorb moves all entries of from to j.
func (j *journal) absorb(from *journal) {
	j.objects = append(j.objects, from.objects...)
	j.slots = append(j.slots, from.slots...)
	j.immortals = append(j.immortals, from.immortals...)
	j.pinners = append(j.pinners, from.pinners...)
	from.clear()
}

func (j *journal) clear() {
	*j = journal{shrunk(j.objects[:0]), shrunk(j.slots[:0]), shrunk(j.immortals[:0]), shrunk(j.pinners[:0])}
}

func (j *journal) size() int {
	return sizeOf(j.objects) + sizeOf(j.slots) + sizeOf(j.immortals) + sizeOf(j.pinners)
}

// shrunk drops capacity that is far beyond the length, since it is charged for.
func shrunk[T any](s []T) []T {
	if cap(s) > 256 && cap(s) > 4*len(s) {
		return append([]T(nil), s...)
	}
	return s
}

// An aged list keeps its young entries last, so that a nursery collection can
// pass over the old.
type aged[T any] struct {
	items []T
	old   int
}

// due returns the entries that a collection has to look at.
func (l *aged[T]) due(nursery bool) []T {
	if nursery {
		return l.items[l.old:]
	}
	return l.items
}

// sweep keeps the due entries that keep passes, and makes them old. It tells keep
// the index that the entry will have.
func (l *aged[T]) sweep(nursery bool, keep func(item *T, index int) bool) {
	n := len(l.items) - len(l.due(nursery))
	for i := n; i < len(l.items); i++ {
		if keep(&l.items[i], n) {
			l.items[n] = l.items[i]
			n++
		}
	}
	l.items, l.old = shrunk(slices.Delete(l.items, n, len(l.items))), n
}
