package process

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A Cause says why a queue got a [Notice].
type Cause uint8

// The causes.
const (
	Cleared Cause = iota // a reference was cleared
	Revived              // a finalizer's object became unreachable, and was revived
	Gone                 // a cleanup's object is gone for good
)

// A Notice is what a queue hands out. Its words are not roots.
type Notice struct {
	Cause  Cause
	Object object.Word // the reference, the revived object, or zero
	Value  object.Word // given at registration
}

// A Queue is the Go side of an object that gathers notices. That object's scan
// must call [Queues.Scan].
type Queue struct {
	Reversed bool // hand out the newest first

	notices records
	closed  bool
	object  object.Ref // Nil unless the queue is in Queues.filled
}

// Closed reports whether [Queues.Close] has been called on the queue.
func (q *Queue) Closed() bool { return q.closed }

// Queues holds the queues of a [Processor], and the finalizers that are bound for them.
type Queues struct {
	encoding object.Encoding
	charge   meter
	queueOf  func(object.Ref) *Queue

	// Finalizers that have not fired, which are kept like the holders of a Kind.
	young     lanes[registrations]
	old       records
	oldValues bool // some of the old may have references for values

	// mu guards the rest, and every Queue. No holder of it reaches a safepoint.
	mu        sync.Mutex
	cancelled ticketSet     // since the last full collection
	filled    []*Queue      // those that may hold pages
	oldFilled int           // filled[:oldFilled] have been through a collection
	news      chan struct{} // nil while nobody waits
	stale     bool          // a queue has changed since news was made

	_       [64]byte // keeps tickets out of the others' cache lines
	tickets atomic.Uint64
}

// Take removes the next notice from q.
func (s *Queues) Take(q *Queue) (Notice, bool) {
	s.mu.Lock()
	for !q.notices.empty() {
		var r record
		if q.Reversed {
			r = q.notices.popBack(s.charge)
		} else {
			r = q.notices.popFront(s.charge)
		}
		if !s.cancelled.has(r.ticket()) {
			s.mu.Unlock()
			return r.notice(), true
		}
	}
	s.mu.Unlock()
	return Notice{}, false
}

// Send adds a notice to a queue. The caller owes the queue a write barrier.
func (s *Queues) Send(queue object.Ref, n Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.send(queue, n)
	s.announce()
}

func (s *Queues) send(queue object.Ref, n Notice) {
	s.fill(queue).push(record{n.Object, n.Value, queue, uint64(n.Cause)}, s.charge)
}

// News returns a channel that is closed once any queue has been filled or closed.
// A waiter calls it before it finds its queue empty, and so loses no wake-up.
// TestWaitersTakeEveryFinalizerOnce checks this.
func (s *Queues) News() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.news == nil {
		s.news = make(chan struct{})
	}
	return s.news
}

// announce needs mu.
func (s *Queues) announce() {
	if s.stale && s.news != nil {
		close(s.news)
		s.news = nil
	}
	s.stale = false
}

// Scan names the objects in q to the collector.
func (s *Queues) Scan(q *Queue, visit func(object.Ref) object.Ref) {
	for r := range q.notices.each {
		for _, w := range [...]*object.Word{&r.object, &r.value} {
			if o := s.encoding.Unbox(*w); o != object.Nil {
				*w = w.WithRef(visit(o))
			}
		}
	}
}

// fill returns the list of a queue's notices, to be added to.
func (s *Queues) fill(queue object.Ref) *records {
	q := s.queueOf(queue)
	if q.object == object.Nil {
		q.object, s.filled = queue, append(s.filled, q)
	}
	s.stale = true
	return &q.notices
}

// purge removes the notices of cancelled finalizers.
func (s *Queues) purge() {
	if len(s.cancelled) == 0 {
		return
	}
	for _, q := range s.filled {
		q.notices.remove(func(r record) bool { return s.cancelled.has(r.ticket()) }, s.charge)
	}
}

// sweep frees the pages of queues that died. After a full collection no cancelled
// finalizer is left, so it forgets their tickets.
func (s *Queues) sweep(c trace.Collection) {
	if !c.Nursery() {
		s.purge()
		s.cancelled.clear(s.charge)
		s.oldFilled = 0
	}
	kept := slices.DeleteFunc(s.filled[s.oldFilled:], func(q *Queue) bool {
		var reached bool
		if q.object, reached = c.Locate(q.object); !reached || q.notices.empty() {
			q.notices.free(s.charge)
			q.object = object.Nil
		}
		return q.object == object.Nil
	})
	s.oldFilled += len(kept)
	s.filled = s.filled[:s.oldFilled]
}

func (s *Queues) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.young.reset()
	s.old, s.cancelled, s.filled, s.oldFilled = records{}, nil, nil, 0
}
