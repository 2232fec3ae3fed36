package tracer

import (
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A Relocation updates references after a compaction. Only survivors are left by then,
// so it is a [trace.Collection] in which all count as reached, and a delegate that
// just looks addresses up. Hooks need to know nothing about it.
type Relocation struct {
	Env
	*space.Compaction
	Faults *Faults

	queue trace.Queue // stays empty
}

// Objects updates the references in every marked object.
func (r *Relocation) Objects() {
	root := r.Root
	update := func(o raw.Addr) {
		info := r.Layouts.Of(o)
		if info.Scan == nil {
			r.RootSlots(raw.Slice[object.Word](o.Slot(0), o.Slots()), info.Encoding)
			return
		}
		defer r.Faults.Survive()
		info.Scan(object.Ref(o), root)
	}
	for _, s := range r.Spaces {
		s.Each(update)
	}
}

// Enter is called before each set of roots.
func (*Relocation) Enter(_, _ string) {}

// RootSlots updates words in place.
func (r *Relocation) RootSlots(words []object.Word, e object.Encoding) {
	e.VisitAll(words, r.Root)
}

// Root returns where an object now is.
func (r *Relocation) Root(o object.Ref) object.Ref {
	if o == object.Nil {
		return o
	}
	return object.Ref(r.Compaction.Locate(raw.Addr(o)))
}

// TraceObject implements [trace.TracingDelegate].
func (r *Relocation) TraceObject(_ *trace.Queue, o object.Ref, _ trace.Worker) object.Ref {
	return r.Root(o)
}

// MayMoveObjects implements [trace.TracingDelegate].
func (*Relocation) MayMoveObjects() bool { return true }

// PostScanObject implements [trace.TracingDelegate].
func (*Relocation) PostScanObject(object.Ref) {}

// Delegate implements [trace.Collection].
func (r *Relocation) Delegate() trace.TracingDelegate { return r }

// Local implements [trace.Collection].
func (r *Relocation) Local() (*trace.Queue, trace.Worker) { return &r.queue, 0 }

// Locate implements [trace.Collection].
func (r *Relocation) Locate(o object.Ref) (object.Ref, bool) { return r.Root(o), true }

// Parallel implements [trace.Collection].
func (r *Relocation) Parallel(n int, shard func(index int, q *trace.Queue, w trace.Worker)) {
	for i := range n {
		shard(i, &r.queue, 0)
	}
}

// Drain implements [trace.Collection].
func (*Relocation) Drain() {}

// WatchVisits implements [trace.Collection]. No visit is a first one.
func (*Relocation) WatchVisits(func(object.Ref)) {}

// Nursery implements [trace.Collection].
func (*Relocation) Nursery() bool { return false }

// Judges implements [trace.Collection].
func (*Relocation) Judges() bool { return true }

// Promotes implements [trace.Collection].
func (*Relocation) Promotes() bool { return true }

// Marking implements [trace.Collection].
func (*Relocation) Marking() bool { return false }

// LastResort implements [trace.Collection].
func (*Relocation) LastResort() bool { return false }

// Usage implements [trace.Collection].
func (r *Relocation) Usage() (used, limit int) { return r.Used, r.Limit }

// Reached implements [trace.Collection].
func (*Relocation) Reached() int { return 0 }

// Discount implements [trace.Collection].
func (*Relocation) Discount(int) {}

// Free implements [trace.Collection].
func (*Relocation) Free(object.Ref) {}

// Record implements [trace.Collection]. The trace before has counted the same entries.
func (*Relocation) Record(trace.Tally) {}
