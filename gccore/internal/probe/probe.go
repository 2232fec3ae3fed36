// Package probe lets package gctest drive and watch a heap more closely than gccore's
// API does. gccore sets the functions. It imports this package, so its own types cannot
// be named here.
package probe

import (
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/trace"
)

var (
	// Collect has a *gccore.Mutator run a nursery collection with the given order, as far
	// as its heap's traits allow.
	Collect func(mutator any, o pacer.Order) error

	// Pretenure has a *gccore.Mutator run a nursery collection, after which objects are born old.
	Pretenure func(mutator any, o pacer.Order) error

	// Observe gives a *gccore.Heap an observer.
	Observe func(heap any, o Observer)
)

// An Observer is called while the world is stopped, with the number of the collection.
type Observer interface {
	// Marked comes when a marking is complete or the young are pretenured, before the hook runs.
	Marked(number int, c trace.Collection)
	// Traced comes after each trace or compaction.
	Traced(number int, c trace.Collection)
}
