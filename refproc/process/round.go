package process

import (
	"time"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A round is the processor's part in one collection, or one step of a marking.
//
// Where it calls the runtime's accessors, it traces only on the hook's own goroutine, between
// drains, and reads a holder only at the address that Locate has just given. So no holder is moved
// or scanned while they are using it.
type round struct {
	*Processor
	c        trace.Collection
	delegate trace.TracingDelegate
	queue    *trace.Queue
	worker   trace.Worker

	kinds    []*Kind
	cutoff   uint64 // soft places with an earlier stamp are not retained
	retained int    // calls of retain
	tallies  [strengths]trace.Tally
	choice   choice
	waitlist
}

func (r *round) begin(c trace.Collection) *round {
	r.c, r.delegate, r.kinds = c, c.Delegate(), r.allKinds()
	r.queue, r.worker = c.Local()
	r.cutoff, r.retained, r.tallies = 0, 0, [strengths]trace.Tally{}
	return r
}

// judge takes the six steps that the package's comment gives.
func (r *round) judge() {
	for _, k := range r.kinds {
		k.gather(r.c, r.stepping.begun)
	}
	r.eachKind(func(k *Kind) bool { return k.Strength == Ephemeron || r.holds(k) }, r.linkKind)
	r.timeRecords(r.linkRecords)
	r.closure()

	softly := 0
	if isSoft := func(k *Kind) bool { return k.Strength == Soft && !r.holds(k) }; r.anyKind(isSoft) || r.stepping.soft {
		before := r.chooseCutoff()
		r.eachKind(isSoft, r.linkKind)
		r.closure()
		softly = r.c.Reached() - before
	}

	// If nothing is chosen then R2 is R1, and the last sweep serves for both.
	revived, notices := 0, len(r.Queues.list)
	if r.timeRecords(r.choose) {
		r.eachKind(func(k *Kind) bool { return k.Strength <= Weak && !r.holds(k) }, r.clearEarly)
		before := r.c.Reached()
		r.timeRecords(r.revive)
		r.closure()
		revived = r.c.Reached() - before
	}
	r.dropLinks(r.config.Memory, r.c.Nursery())

	r.eachKind(func(*Kind) bool { return true }, r.settleKind)
	r.sendNotices(notices)
	r.timeRecords(r.settleRecords)
	r.recordsCollected()
	if !r.c.Nursery() {
		r.holdersCollected()
	}
	r.report(softly, revived)
}

// holdersCollected ends a full collection for the kinds that have a Collected.
func (r *round) holdersCollected() {
	for _, k := range r.kinds {
		for i := 0; k.Collected != nil && i < len(k.holders); i++ {
			if !r.unreached(k.holders[i]) {
				k.Collected(r.c, k.holders[i])
			}
		}
	}
	for _, k := range r.kinds { // only now, as a holder may be of several kinds
		if k.Collected != nil {
			k.forget(r.unreached)
		}
	}
}

func (r *round) report(softly, revived int) {
	if !r.c.Nursery() && r.c.Reached() > 0 {
		// The record of a finalizer that fired can outweigh its object, and goes as soon.
		r.c.Discount(r.soft.collected(softly) + revived + r.tallies[Final].Cleared*recordBytes)
	}
	for s, t := range r.tallies {
		if t.Kind != "" {
			r.cleared[s].Add(int64(t.Cleared))
			r.c.Record(t)
		}
	}
}

// holds reports whether a kind's places are strong in this collection; see Spec.Inert.
func (r *round) holds(k *Kind) bool {
	return k.Enqueue != nil && !k.Inert && r.c.Nursery() && (!r.c.Promotes() || r.c.Marking())
}

func (r *round) anyKind(wanted func(*Kind) bool) bool {
	for _, k := range r.kinds {
		if k.busy && wanted(k) {
			return true
		}
	}
	return false
}

// eachKind takes a step on the wanted kinds that have any work.
func (r *round) eachKind(wanted func(*Kind) bool, step func(*Kind)) {
	for _, k := range r.kinds {
		if k.busy && wanted(k) {
			start := time.Now()
			step(k)
			r.clock(k.Strength, start)
		}
	}
}

func (r *round) clock(s Strength, start time.Time) {
	r.tallies[s].Kind = s.String()
	r.tallies[s].Time += time.Since(start)
}

// unreached reports whether o is an object that has not been reached.
func (r *round) unreached(o object.Ref) bool {
	if o == object.Nil {
		return false
	}
	_, reached := r.c.Locate(o)
	return !reached
}

// retain keeps an object alive. What it leads to is traced by the next drain.
func (r *round) retain(o object.Ref) {
	r.retained++
	r.delegate.TraceObject(r.queue, o, r.worker)
}

// keep is retain for an object that may be Nil or reached.
func (r *round) keep(o object.Ref) {
	if r.unreached(o) {
		r.retain(o)
	}
}
