package process

import (
	"sync"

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

// A Queue is the Go side of an object that gathers notices. The processor keeps their
// objects alive for as long as that object is, so it needs no scanning.
type Queue struct {
	Reversed bool // hand out the newest first

	closed     bool
	head, tail id
	// While a collection waits for the queue to be reached, its finalizers are chained
	// from here.
	awaited bool
	waiting id
	// news holds a token while the queue may have something for a waiter. Whoever takes
	// the token and leaves something behind puts it back, so each notice wakes one.
	// TestWaitersTakeEveryFinalizerOnce checks that no wake-up is lost.
	news chan struct{}
}

// QueueBytes is the memory to charge for a queue.
const QueueBytes = 32 + 112 + linkBytes // itself, a channel, and its place in a waitlist

// Closed reports whether [Queues.Close] has been called on the queue.
func (q *Queue) Closed() bool { return q.closed }

func (q *Queue) announce() {
	if q.news != nil && (q.head != 0 || q.closed) {
		select {
		case q.news <- struct{}{}:
		default:
		}
	}
}

// Queues holds the queues of a [Processor], and the finalizers that are bound for them.
type Queues struct {
	encoding object.Encoding
	memory   trace.Memory
	queueOf  func(object.Ref) *Queue

	// mu guards the rest, and every Queue. No holder of it reaches a safepoint.
	mu sync.Mutex
	records
	open object.Ref // the queue of the last Register, until it closes or may have moved
}

// TryRegister is [Queues.Register], unless that would take more memory or queue is not
// the one that it had last. It returns zero then.
func (s *Queues) TryRegister(queue object.Ref, n Notice) (t Ticket) {
	s.mu.Lock()
	if queue == s.open && queue != object.Nil && len(s.list) < min(cap(s.list), MaxRecords) {
		s.watch(queue, n)
		t = s.tickets
	}
	s.mu.Unlock()
	return t
}

func (s *Queues) watch(queue object.Ref, n Notice) {
	s.add(watching, queue, n)
	s.strong = s.strong || s.encoding.Unbox(n.Value) != object.Nil
}

// Full reports whether the next Register will take more memory.
func (s *Queues) Full() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.list) == cap(s.list)
}

// Register adds a finalizer, which gives an open queue this notice once its object is
// unreachable. The cause is Revived or Gone. Meanwhile the queue keeps the value alive,
// and the finalizer does not keep the queue alive. It returns zero past [MaxRecords].
func (s *Queues) Register(queue object.Ref, n Notice) Ticket {
	s.mu.Lock()
	s.open, s.list = queue, trace.Grow(s.memory, s.list, 1)
	defer s.mu.Unlock()
	if len(s.list) >= MaxRecords {
		return 0
	}
	s.watch(queue, n)
	return s.tickets
}

// Cancel keeps a finalizer's notice from being taken, and reports false if it was
// taken, was cancelled before, or died with its queue.
func (s *Queues) Cancel(t Ticket) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r := s.find(t); {
	case r == nil:
		return false
	case r.status() == watching:
		r.set(void)
	case r.status() == queued:
		r.set(cancelled) // its queue may be moving just now, so it stays linked
	default:
		return false
	}
	return true
}

// Send adds a notice to a queue.
func (s *Queues) Send(queue object.Ref, n Notice) {
	q := s.queueOf(queue)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = trace.Grow(s.memory, s.list, 1)
	r := s.addNotice(queued, queue, n)
	s.enqueue(q, id(len(s.list)), r)
}

// Take removes the next notice from q.
func (s *Queues) Take(q *Queue) (n Notice, ok bool) {
	s.mu.Lock()
	for q.head != 0 && !ok {
		r := s.at(q.head)
		if ok = r.status() == queued; ok {
			n = Notice{r.cause(), r.object, r.value}
		}
		r.set(void)
		q.head = r.next
	}
	q.announce()
	s.mu.Unlock()
	return n, ok
}

// News returns a channel to wait on once Take has found q empty and open. Call Take
// after each receive from it.
func (s *Queues) News(q *Queue) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.news == nil {
		q.news = make(chan struct{}, 1)
		q.announce()
	}
	return q.news
}

// Close fires all of a queue's finalizers. The world must be stopped.
func (s *Queues) Close(queue object.Ref) {
	q := s.queueOf(queue)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.list {
		if r := &s.list[i]; r.status() == watching && r.queue == queue {
			s.enqueue(q, id(i+1), r)
		}
	}
	q.closed, s.open = true, object.Nil
	q.announce()
}

// reset keeps counting tickets, so that an old one cancels nothing new.
func (s *Queues) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records, s.open = records{tickets: s.tickets}, object.Nil
}
