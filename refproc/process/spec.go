package process

import (
	"errors"
	"fmt"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A Strength says when a field lets go of its referent.
type Strength uint8

// The strengths.
const (
	// Soft keeps its referent while the heap has room, and is then like Weak.
	Soft Strength = iota
	// Weak is cleared once its referent is unreachable, even if a finalizer is
	// about to revive it.
	Weak
	// LongWeak is cleared once no finalizer can revive its referent.
	LongWeak
	// Phantom is LongWeak for a field that the runtime never reads.
	Phantom
	// Final is the strength of a finalizer, and of no field.
	Final
	// Ephemeron is LongWeak, and keeps a value alive for as long as both its
	// holder and its referent, the key, are alive.
	Ephemeron

	strengths
)

// String returns the strength's name in a collection's statistics.
func (s Strength) String() string {
	if s >= strengths {
		return fmt.Sprintf("Strength(%d)", s)
	}
	return [strengths]string{"soft", "weak", "long_weak", "phantom", "final", "ephemeron"}[s]
}

// A Field gives access to places in an object, its holder, that the collector
// does not scan. They are numbered from zero.
type Field interface {
	// Get returns Nil for a place that is cleared, or holds no reference.
	Get(holder object.Ref, i int) object.Ref
	// Set gives the place its referent's new address.
	Set(holder object.Ref, i int, now object.Ref)
	// Clear lets go of the referent.
	Clear(holder object.Ref, i int)
}

// A Spec describes a kind of holder.
//
// Its functions run while the world is stopped, and also for holders that turn
// out dead. They may use the holder and the Go value that it stands for. Enqueue
// runs alone; the others run on several holders at once. Registering a holder also
// calls Cap or Len on it.
type Spec struct {
	Strength Strength
	Referent Field
	// Value holds an ephemeron's values. Both fields are cleared when it breaks.
	// If its key is no reference, it never does.
	Value Field
	// Strong, if set beside Value, holds references that last as long as the holder
	// and are never cleared.
	Strong Field

	// Len returns how many places a holder has now. Nil means one.
	Len func(holder object.Ref) int

	// Cap returns how many places a holder can come to have, if that is more than
	// Len. The memory that a collection may need for them is charged ahead.
	Cap func(holder object.Ref) int

	// LastUse, which soft places need, returns a number that grows with time.
	LastUse func(holder object.Ref, i int) uint64

	// Enqueue, if set, hears of each place that was cleared in a holder that
	// survives. It returns a queue to get a notice of the holder, or Nil, and the
	// notice's value. The holder must refer to both strongly. Tracing is over by
	// then, so Enqueue may store any survivor in another without a barrier.
	Enqueue func(holder object.Ref, i int) (queue object.Ref, value object.Word)
	// Inert promises that Enqueue stores no reference. Without it, the places are held
	// strongly by the nursery collections in which such a store would need a barrier.
	Inert bool
	// Spent is for places that send one notice at most. It reports whether one has sent it,
	// and Enqueue then hears of it no more. So the memory that is charged ahead for the
	// notice need not be charged again.
	Spent func(holder object.Ref, i int) bool

	// Collected, if set, is called alone on each holder at the end of a full collection,
	// and may store any survivor in another without a barrier. It suits kinds with few holders.
	// It may have the collection free some of them, if all their kinds have a Collected.
	Collected func(c trace.Collection, holder object.Ref)
}

func (s Spec) validate() error {
	switch {
	case s.Strength >= strengths || s.Strength == Final:
		return fmt.Errorf("refproc: no field can have the strength %v", s.Strength)
	case s.Referent == nil:
		return errors.New("refproc: a Spec needs a Referent")
	case (s.Strength == Ephemeron) != (s.Value != nil):
		return errors.New("refproc: a Spec has a Value if, and only if, it is for ephemerons")
	case s.Strong != nil && s.Value == nil:
		return errors.New("refproc: only a Spec for ephemerons can have a Strong")
	case s.Strength == Soft && s.LastUse == nil:
		return errors.New("refproc: a soft Spec needs a LastUse")
	}
	return nil
}
