// Package trace is the contract between a collection and code that extends it,
// such as reference processing. It names objects only: nothing here knows of
// slots, plans or reference strengths.
package trace

import (
	"time"

	"example.com/weft.git/gccore/object"
)

// A TracingDelegate traces objects for one collection. Workers call it at the
// same time, each with its own [Queue] and [Worker].
type TracingDelegate interface {
	// TraceObject keeps o alive, pushes it on q if this is its first visit, and
	// returns where it now is. It returns Nil for Nil. An object that can have no
	// children may be finished with at once, and not be pushed.
	TraceObject(q *Queue, o object.Ref, w Worker) object.Ref

	// MayMoveObjects reports whether TraceObject can return anything but its
	// argument in this collection.
	MayMoveObjects() bool

	// PostScanObject is due once for each object taken from a queue, after its
	// children have been traced. [Collection.Drain] sees to that.
	PostScanObject(o object.Ref)
}

// A Worker identifies one of the threads of a collection.
type Worker int

// A Queue holds objects that one worker has reached and not yet scanned.
type Queue []object.Ref

// Push adds an object.
func (q *Queue) Push(o object.Ref) { *q = append(*q, o) }

// Pop removes the newest object from a queue that is not empty.
func (q *Queue) Pop() object.Ref {
	last := len(*q) - 1
	o := (*q)[last]
	*q = (*q)[:last]
	return o
}

// A Hook adds weakness to a heap. The heap calls one method at a time, except
// that Notify may overlap a later Notify.
//
// All but Notify run with the heap locked. They may read and write objects, use
// the heap's [Memory] and call its Overdraw, Uncharge and Contains, but not allocate.
//
// With a plain Hook, every collection is whole: it runs in one pause, and all its
// survivors are old. An [IncrementalHook] lets the heap keep its pauses short.
type Hook interface {
	// Prepare runs before anything is traced. It must not trace.
	Prepare(Collection)

	// Process runs once all that the roots reach has been traced. It may trace
	// more. Before it returns, it must replace or drop every Ref it holds that
	// the collection may have moved or left unreached.
	//
	// A collection that compacts calls Prepare and Process a second time, around
	// the moving. All objects count as reached then.
	Process(Collection)

	// Notify runs after the pause, on the goroutine of the mutator that
	// collected, with no lock held. One pause may hold several collections.
	Notify()

	// Reset runs when the heap drops all its objects and charges at once.
	Reset()
}

// An IncrementalHook is a [Hook] that also follows the two things a heap does to keep
// pauses short: see [Collection.Promotes] and [Collection.Marking]. In a nursery
// collection that does not promote, or that runs during marking, it must not store
// a reference where the collector scans.
type IncrementalHook interface {
	Hook

	// Step looks at about budget of the hook's entries, and reports whether the
	// Process that ends the marking has little left to do. An entry whose objects
	// are all reached needs no second look until it is written.
	//
	// It runs in a pause, when marking has run out of other work and no object is
	// young. It may trace through Local, but must leave the draining to the heap.
	Step(c Collection, budget int) (done bool)
}

// A CapturableHook is a [Hook] whose heap can be captured in an image.
type CapturableHook interface {
	Hook

	// Capture follows a full collection, and copies what the hook holds. It changes nothing.
	// For each object, inImage gives a name that only a [HookImage] can use.
	Capture(inImage func(object.Ref) object.Ref) HookImage
}

// A HookImage is what an image has of a hook. Many heaps restore one at once.
type HookImage interface {
	// Check returns about how many bytes of [Memory] restoring takes, or why it cannot be done
	// to this hook, which may be nil.
	Check(Hook) (bytes int, err error)

	// Restore fills in a hook that holds nothing yet. The objects are in place, and old. Any
	// reference that the collector does not scan is as it was in the heap that was captured,
	// and has to be replaced. For each name from Capture, locate gives the object.
	Restore(to Hook, locate func(object.Ref) object.Ref)
}

// A Collection is a running collection, as its [Hook] sees it. Shards may call
// Locate; the other methods are for the hook's own goroutine.
type Collection interface {
	// Delegate returns the collection's delegate.
	Delegate() TracingDelegate

	// Local returns the queue and worker for tracing outside a shard.
	Local() (*Queue, Worker)

	// Locate reports whether o has been reached so far, and where it now is. An
	// object not yet reached is still readable at o. Of a moved object's old
	// address, nothing may be read, and its new one counts as reached. The argument
	// must not be Nil.
	Locate(o object.Ref) (now object.Ref, reached bool)

	// Drain scans queued objects until all that they reach has been traced.
	Drain()

	// Parallel calls shard once for each index below n, on as many workers as
	// turn up, and then drains. What one shard queues may be scanned while
	// other shards still run.
	Parallel(n int, shard func(index int, q *Queue, w Worker))

	// WatchVisits reports each later first visit, by the object's address from
	// before the collection, until it is called with nil. Drain makes the calls,
	// on the hook's goroutine, and also drains what they trace through Local.
	WatchVisits(visited func(old object.Ref))

	// Nursery reports whether only young objects can move or die. All others
	// count as reached.
	Nursery() bool

	// Judges reports whether any object can move or die. If not, this is a nursery
	// collection in which none is young.
	Judges() bool

	// Promotes reports whether all that survives is old afterwards. If not, this is
	// a nursery collection whose survivors stay young, so the next one has to look
	// at the same entries again.
	Promotes() bool

	// Marking reports whether old objects are being marked beside the mutators. Any
	// number of nursery collections and Steps come first, and a full collection
	// that moves nothing comes last. If a full one is not Marking, it has started
	// afresh, and what Steps found no longer holds.
	Marking() bool

	// LastResort reports whether the heap will fail an allocation unless this
	// collection makes room.
	LastResort() bool

	// Usage returns the heap's limit, which is zero if it has none, and how much
	// of it is spoken for: what the previous full collection left, the room that
	// copying needs, and the allocation that is waiting. While that allocation
	// does not fit and the hook lets go of something, the heap collects again a
	// few times before its last resort.
	Usage() (used, limit int)

	// Reached returns the bytes of the objects that have been reached so far, with the
	// charges of the host values among them that have been scanned.
	Reached() int

	// Discount says that so many bytes, of objects or charges, are kept only for now,
	// as softly held and revived objects are. The heap does not grow on their account.
	Discount(bytes int)

	// Free has a full collection that has nothing more to trace reclaim an object that it has reached.
	// Nothing may refer to the object any more: no weak reference, and no garbage that was reached too.
	// Locate then reports it as not reached, though its bytes stay in the counts of those that were.
	// If objects may move, Free does nothing.
	Free(object.Ref)

	// Record adds to the collection's statistics and log event.
	Record(Tally)
}

// A Tally counts a hook's work on one kind of reference in one collection.
type Tally struct {
	Kind    string
	Seen    int // entries looked at
	Cleared int // entries cleared or fired
	Time    time.Duration
}
