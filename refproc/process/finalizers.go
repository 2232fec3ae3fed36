package process

import (
	"iter"
	"time"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// The steps of a round on finalizers and notices. Each is an edge from its queue: to
// its value, and once it has fired, to its object.

// timeRecords takes a step, if any record is due.
func (r *round) timeRecords(step func(spans []span, from int) bool) bool {
	spans, from := r.Queues.due(r.c)
	if len(spans) == 0 && from == len(r.Queues.list) || !r.c.Judges() {
		return false
	}
	defer func(start time.Time) { r.tallies[Final].Time += time.Since(start) }(time.Now())
	return step(spans, from)
}

// runs yields the records that are due as runs of adjacent ones, each with its first id.
func (l *records) runs(spans []span, from int) iter.Seq2[id, []record] {
	return func(yield func(id, []record) bool) {
		for _, s := range spans {
			for i := range s.places {
				yield(id(i+1), l.list[i:i+1])
			}
		}
		yield(id(from+1), l.list[from:])
	}
}

// A queueCache saves looking a queue up again, as neighbours tend to share one.
type queueCache struct {
	was, now object.Ref
	reached  bool
	*Queue
}

func (q *queueCache) load(r *round, queue object.Ref) {
	if queue != q.was {
		q.miss(r, queue)
	}
}

func (q *queueCache) miss(r *round, queue object.Ref) {
	q.was = queue
	q.now, q.reached = r.c.Locate(queue)
	q.Queue = r.Queues.queueOf(q.now)
}

// follow keeps what a record of a reached queue leads to.
func (r *round) follow(f *record) {
	switch f.status() {
	case chosen, queued:
		r.keep(r.Queues.encoding.Unbox(f.object))
		fallthrough
	case watching:
		r.keep(r.Queues.encoding.Unbox(f.value))
	}
}

// leads reports whether a record leads to an object whether or not it is chosen.
func (s *Queues) leads(f *record) bool {
	return f.status() == queued || (f.status() == watching || f.status() == chosen) && s.encoding.Unbox(f.value) != object.Nil
}

func (r *round) linkRecords(spans []span, from int) bool {
	if !r.Queues.strong {
		return false
	}
	var q queueCache
	for first, run := range r.Queues.runs(spans, from) {
		for i := range run {
			if f := &run[i]; r.Queues.leads(f) {
				if q.load(r, f.queue); q.reached {
					r.follow(f)
				} else {
					r.awaitQueue(&q, f, first+id(i))
				}
			}
		}
	}
	return true
}

// awaitQueue has a record followed if its queue is reached later.
func (r *round) awaitQueue(q *queueCache, f *record, i id) {
	if !q.awaited {
		q.awaited, q.waiting = true, 0
		r.await(link{on: q.now, kind: queueLink})
	}
	if f.status() != queued { // or else it is in the queue's own list
		f.next, q.waiting = q.waiting, i
	}
}

// linkQueue follows the records of a queue that has just been reached.
func (r *round) linkQueue(queue object.Ref) {
	s := &r.Queues
	q := s.queueOf(queue)
	q.awaited = false
	for _, i := range [...]id{q.waiting, q.head} {
		for ; i != 0; i = s.at(i).next {
			r.follow(s.at(i))
		}
	}
}

// choose picks the finalizers whose objects are outside R1, and reports whether there
// are any.
func (r *round) choose(spans []span, from int) (some bool) {
	for _, run := range r.Queues.runs(spans, from) {
		for i := range run {
			if f := &run[i]; f.status() == watching && f.cause() == Revived && r.unreached(r.Queues.encoding.Unbox(f.object)) {
				f.set(chosen)
				some = true
			}
		}
	}
	return some
}

// revive traces the chosen objects. Those of a queue that is not reached wait with it.
func (r *round) revive(spans []span, from int) bool {
	var q queueCache
	for first, run := range r.Queues.runs(spans, from) {
		for i := range run {
			f := &run[i]
			if f.status() != chosen {
				continue
			}
			// One that leads to its value is waiting already, if it has to.
			if q.load(r, f.queue); q.reached {
				r.retain(f.object.Ref())
			} else if !r.Queues.leads(f) {
				r.awaitQueue(&q, f, first+id(i))
			}
		}
	}
	return true
}

// settleRecords fires finalizers in the order of their tickets, updates the records,
// and closes the gaps that void ones leave.
func (r *round) settleRecords(spans []span, from int) bool {
	s, moves := &r.Queues, r.delegate.MayMoveObjects()
	var q queueCache
	for _, span := range spans {
		for i := range span.places {
			r.settleRecord(id(i+1), &q, moves)
		}
	}
	kept := from
	if !r.c.Nursery() && r.c.Marking() {
		kept = s.kept
	}
	for at := from; at < len(s.list); at++ {
		if !r.settleRecord(id(at+1), &q, moves) {
			s.drop(&s.list[at])
		} else if kept++; kept != at+1 {
			s.move(q.Queue, id(at+1), id(kept))
		}
	}
	if s.list = s.list[:kept]; r.tallies[Final].Seen > 0 {
		r.tallies[Final].Kind = Final.String()
	}
	return true
}

// settleRecord reports false if the record is void.
func (r *round) settleRecord(i id, q *queueCache, moves bool) bool {
	s, tally := &r.Queues, &r.tallies[Final]
	f := s.at(i)
	status := f.status()
	if status == void {
		return false
	}
	// A notice that stays young counts, or the heap would not see what keeping it so costs.
	if status == watching || status == chosen || !r.c.Promotes() {
		tally.Seen++
	}
	if q.load(r, f.queue); !q.reached || status == cancelled {
		if !q.reached {
			q.head = 0
		} else {
			s.relink(q.Queue, i, f.next, f.prev)
		}
		f.set(void)
		return false
	}
	fires := status == chosen
	if o := s.encoding.Unbox(f.object); o != object.Nil && (moves || status == watching && f.cause() == Gone) {
		now, reached := r.c.Locate(o)
		f.object, fires = f.object.WithRef(now), fires || !reached
	}
	if o := s.encoding.Unbox(f.value); o != object.Nil && moves {
		now, _ := r.c.Locate(o)
		f.value = f.value.WithRef(now)
	}
	if f.queue = q.now; fires {
		tally.Cleared++
		s.enqueue(q.Queue, i)
		q.announce()
	}
	return true
}

// recordsCollected is due at the end of each collection.
func (r *round) recordsCollected() {
	s, c, paid := &r.Queues, r.c, 0
	for _, k := range r.kinds {
		if k.Spent != nil && k.Enqueue != nil {
			paid += k.paid
		}
	}
	if refund := min(paid, s.cleared) * recordBytes; refund != s.refunded {
		s.memory.Reserve(s.refunded - refund)
		s.refunded = refund
	}
	if s.open = object.Nil; c.Promotes() {
		s.old, s.fresh = len(s.list), len(s.list)-s.old
	}
	if s.strong = s.strong && len(s.list) > 0; !c.Nursery() {
		s.kept, s.examined, s.doubts = 0, 0, trace.Shrink(s.memory, s.doubts[:0])
		s.list = trace.Shrink(s.memory, s.list)
	}
}
