// Package agelist is the list in which a heap keeps anything that stands for an
// object: globals, pins, immortals, and the entries of hosts. It keeps the young
// entries last, so that a nursery collection can pass over the old.
package agelist

import (
	"sync/atomic"
	"unsafe"
)

// pageLen leaves room in a round number of bytes for Go's own header.
const pageLen = 127

// A List is in no order, apart from age. It grows by pages, so an entry moves only
// when another is removed. [List.At] may run beside [List.Add]; for all else the
// caller needs a lock or a stopped world.
type List[T any] struct {
	// Placed, if set, hears of each entry that gets an index or changes its age.
	Placed func(entry *T, index int, young bool)

	pages   atomic.Pointer[[]*[pageLen]T]
	n, old  int
	pruning int // entries before this one are still to be looked at by Prune
}

// EntrySize returns the bytes to charge for an entry, with Go's overhead.
func EntrySize[T any]() int {
	var entry T
	return int(unsafe.Sizeof(entry)) * 9 / 8
}

// Len returns the number of entries.
func (l *List[T]) Len() int { return l.n }

// Old returns the index of the first young entry.
func (l *List[T]) Old() int { return l.old }

// At returns entry i.
func (l *List[T]) At(i int) *T { return &(*l.pages.Load())[uint(i)/pageLen][uint(i)%pageLen] }

// Add adds a young entry.
func (l *List[T]) Add(entry T) { l.AddFrom(nil, entry) }

// AddFrom is Add for an entry that is leaving another list. It takes any page that it needs from
// those that the other has emptied, so moving all entries takes no more memory.
func (l *List[T]) AddFrom(other *List[T], entry T) {
	if l.spare() == 0 {
		var page *[pageLen]T
		if other != nil && other.spare() >= pageLen {
			page = other.dropPage()
		} else {
			page = new([pageLen]T)
		}
		more := append(l.allPages(), page) // readers keep the shorter slice
		l.pages.Store(&more)
	}
	l.n++
	l.place(l.n-1, entry)
}

func (l *List[T]) allPages() []*[pageLen]T {
	if p := l.pages.Load(); p != nil {
		return *p
	}
	return nil
}

// spare returns how many more entries the pages have room for.
func (l *List[T]) spare() int { return len(l.allPages())*pageLen - l.n }

func (l *List[T]) dropPage() *[pageLen]T {
	pages := l.allPages()
	last, fewer := pages[len(pages)-1], pages[:len(pages)-1]
	pages[len(fewer)] = nil
	l.pages.Store(&fewer)
	return last
}

func (l *List[T]) place(i int, entry T) {
	at := l.At(i)
	if *at = entry; l.Placed != nil {
		l.Placed(at, i, i >= l.old)
	}
}

// Rejuvenate makes entry i young, and returns its new index.
func (l *List[T]) Rejuvenate(i int) int {
	if i >= l.old {
		return i
	}
	l.old--
	entry := *l.At(i)
	l.place(i, *l.At(l.old))
	l.place(l.old, entry)
	return l.old
}

// Remove drops entry i, and moves later ones into its place.
func (l *List[T]) Remove(i int) {
	if i < l.old {
		if l.old--; i < l.old {
			l.place(i, *l.At(l.old))
		}
		i = l.old
	}
	if l.n--; i < l.n {
		l.place(i, *l.At(l.n))
	}
	var zero T
	*l.At(l.n) = zero
	// One spare page keeps a list at the edge of a page from churning.
	if l.spare() >= 2*pageLen {
		l.dropPage()
	}
}

// Each calls f with every entry, or only with the young.
func (l *List[T]) Each(onlyYoung bool, f func(*T)) {
	for i := l.first(onlyYoung); i < l.n; i++ {
		f(l.At(i))
	}
}

func (l *List[T]) first(onlyYoung bool) int {
	if onlyYoung {
		return l.old
	}
	return 0
}

// Sweep drops the entries, or only the young ones, that keep refuses. It goes
// backwards, so keep has seen an entry before it moves.
func (l *List[T]) Sweep(onlyYoung bool, keep func(*T) bool) {
	if !onlyYoung {
		l.pruning = 0
	}
	l.sweep(l.n, l.first(onlyYoung), keep)
}

func (l *List[T]) sweep(from, to int, keep func(*T) bool) {
	for i := from - 1; i >= to; i-- {
		if !keep(l.At(i)) {
			l.Remove(i)
		}
	}
}

// Promote makes every entry old.
func (l *List[T]) Promote() {
	first := l.old
	l.old = l.n
	for i := first; i < l.n && l.Placed != nil; i++ {
		l.Placed(l.At(i), i, false)
	}
}

// StartPruning begins a sweep of the old entries that [List.Prune] does in pieces.
// Until it is over, only young entries may be removed otherwise.
func (l *List[T]) StartPruning() { l.pruning = l.old }

// Prune looks at up to n entries, and returns how many it did.
func (l *List[T]) Prune(n int, keep func(*T) bool) int {
	n = min(n, l.pruning)
	l.sweep(l.pruning, l.pruning-n, keep)
	l.pruning -= n
	return n
}

// Clear drops every entry.
func (l *List[T]) Clear() {
	l.pages.Store(nil)
	l.n, l.old, l.pruning = 0, 0, 0
}
