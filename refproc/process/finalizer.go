package process

import (
	"cmp"
	"slices"

	"example.com/weft.git/gccore/object"
)

// A Ticket numbers finalizers from one, in the order of their registration.
type Ticket uint64

// A ticketSet has one bit for each ticket, in words of 64.
type ticketSet map[Ticket]uint64

const ticketWordBytes = 32 // an entry of a map, at its usual load

func (s ticketSet) has(t Ticket) bool { return len(s) > 0 && s[t/64]>>(t%64)&1 != 0 }

func (s *ticketSet) add(t Ticket, charge meter) {
	if *s == nil {
		*s = ticketSet{}
	}
	word := (*s)[t/64]
	if (*s)[t/64] = word | 1<<(t%64); word == 0 {
		charge(ticketWordBytes)
	}
}

func (s *ticketSet) clear(charge meter) {
	charge(-len(*s) * ticketWordBytes)
	*s = nil
}

// registrations is what one thread has registered since the last collection.
type registrations struct {
	records
	queue  object.Ref // that of the last, unless it has been closed
	values bool       // some have references for values
}

// Register adds a finalizer, which gives queue this notice once its object is
// unreachable. The cause is Revived or Gone. Meanwhile the queue keeps the value
// alive, and the finalizer does not keep the queue alive.
func (s *Queues) Register(thread int, queue object.Ref, n Notice) Ticket {
	l, t := s.young.of(thread), s.tickets.Add(1)
	l.queue, l.values = queue, l.values || s.encoding.Unbox(n.Value) != object.Nil
	if r := (record{n.Object, n.Value, queue, t<<ticketShift | uint64(n.Cause)}); !l.tryPush(r) {
		l.push(r, s.charge)
	}
	return Ticket(t)
}

// Ready reports whether the thread's next Register will take no more memory, and
// whether queue is still open after being used in its last.
func (s *Queues) Ready(thread int, queue object.Ref) (room, open bool) {
	l := s.young.of(thread)
	if l.empty() {
		return false, false
	}
	last := l.pages[len(l.pages)-1]
	return len(last) < cap(last), l.queue == queue && queue != object.Nil
}

// Cancel keeps a finalizer's notice from being taken, if it has not been.
func (s *Queues) Cancel(t Ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelled.add(t, s.charge)
}

// Close fires all of a queue's finalizers. The world must be stopped, and the
// caller owes the queue a write barrier.
func (s *Queues) Close(queue object.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var fired []record
	fire := func(r record) bool {
		if r.queue == queue {
			r.fire()
			fired = append(fired, r)
		}
		return r.queue == queue
	}
	s.old.remove(fire, s.charge)
	for _, l := range s.young.all() {
		l.own.remove(fire, s.charge)
		l.own.queue = object.Nil
	}
	s.pushInOrder(fired)
	s.queueOf(queue).closed, s.stale = true, true
	s.announce()
}

func (s *Queues) pushInOrder(fired []record) {
	slices.SortFunc(fired, func(a, b record) int { return cmp.Compare(a.ticket(), b.ticket()) })
	for _, r := range fired {
		s.fill(r.queue).push(r, s.charge)
	}
}
