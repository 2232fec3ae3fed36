// Package container gives a runtime its strings, vectors and hash tables, as objects of a
// [gccore.Heap]. They hold words in the runtime's own [gccore.Encoding], count against the
// heap's limit, and take nothing from Go's heap.
//
// [Strings], [Vectors] and [Tables] each define a few layouts, so make one of each for a heap.
// All its mutators may share them. A container needs the synchronisation that a Go variable
// would: any number of readers, or one writer.
//
// A call that may collect says so, and keeps its own arguments valid. If it fails, the container
// has the contents that it had. Passing an object of the wrong type is a panic.
//
// Module refproc makes tables weak.
package container

import (
	"fmt"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/raw"
)

// A Root holds an object across collections, as a [gccore.Local] and a [*gccore.Global] do.
// Iterators take one, since a loop's body may collect.
type Root interface{ Get() gccore.Ref }

// A definer defines layouts until one fails.
type definer struct {
	heap *gccore.Heap
	err  error
}

func (d *definer) define(spec gccore.LayoutSpec) (l *gccore.Layout) {
	if d.err == nil {
		l, d.err = d.heap.Define(spec)
	}
	return l
}

// typeError is formatted late, which keeps the accessors small enough to inline.
type typeError struct {
	object gccore.Ref
	want   string
}

func (e typeError) Error() string {
	if e.object != gccore.Nil && raw.Addr(e.object).Header().Stale() {
		return raw.StaleMessage
	}
	return fmt.Sprintf("container: %#x is no %s", e.object, e.want)
}

type indexError struct{ index, length int }

func (e indexError) Error() string {
	return fmt.Sprintf("container: index %d is out of range for a length of %d", e.index, e.length)
}

func foreignError(o gccore.Ref) error {
	return fmt.Errorf("container: %#x is not an object of this heap", o)
}
