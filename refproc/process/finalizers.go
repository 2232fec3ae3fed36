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

// settleRecords fires finalizers in the order of their tickets, updates the records,
// and closes the gaps that void ones leave.
func (r *round) settleRecords(spans []span, from int) bool {
	s := &r.Queues
	var q queueCache
	for _, span := range spans {
		for i := range span.places {
			r.settleRun(id(i+1), s.list[i:i+1], &q)
		}
	}
	voids := r.settleRun(id(from+1), s.list[from:], &q)
	kept := from
	if !r.c.Nursery() && r.c.Marking() {
		kept = s.kept
	}
	if voids || kept != from {
		r.closeGaps(from, kept)
	}
	if r.tallies[Final].Seen > 0 {
		r.tallies[Final].Kind = Final.String()
	}
	return true
}

// settleRun reports whether it leaves any record void.
func (r *round) settleRun(first id, run []record, q *queueCache) (voids bool) {
	s, tally := &r.Queues, &r.tallies[Final]
	moves, promotes := r.delegate.MayMoveObjects(), r.c.Promotes()
	for at := range run {
		f, i := &run[at], first+id(at)
		status := f.status()
		if status == void {
			voids = true
			continue
		}
		// A notice that stays young counts, or the heap would not see what keeping it so costs.
		if status == watching || status == chosen || !promotes {
			tally.Seen++
		}
		if q.load(r, f.queue); !q.reached || status == cancelled {
			if !q.reached {
				q.head = 0
			} else {
				s.relink(q.Queue, i, f.next, f.prev)
			}
			f.set(void)
			voids = true
			continue
		}
		fires := status == chosen
		if moves || status == watching && f.cause() == Gone {
			fires = !r.updateRecord(f, q.now) || fires
		}
		if fires {
			tally.Cleared++
			s.enqueue(q.Queue, i, f)
		}
	}
	return voids
}

// updateRecord follows the objects of a record if they moved, and reports false if its own is gone.
func (r *round) updateRecord(f *record, queue object.Ref) (reached bool) {
	f.queue, reached = queue, true
	if o := r.Queues.encoding.Unbox(f.object); o != object.Nil {
		o, reached = r.c.Locate(o)
		f.object = f.object.WithRef(o)
	}
	if o := r.Queues.encoding.Unbox(f.value); o != object.Nil {
		o, _ = r.c.Locate(o)
		f.value = f.value.WithRef(o)
	}
	return reached
}

// closeGaps drops the void records from an index on, and moves the others down to follow list[:kept].
func (r *round) closeGaps(from, kept int) {
	s := &r.Queues
	var q queueCache
	for at := from; at < len(s.list); at++ {
		if f := &s.list[at]; f.status() == void {
			s.drop(f)
		} else {
			q.load(r, f.queue)
			kept++
			s.move(q.Queue, id(at+1), id(kept))
		}
	}
	s.list = s.list[:kept]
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
