package pacer

// A nearly full heap could spend all its time collecting and never fail. So each byte
// that is allocated earns credit for tracing maxTraced bytes, and an allocation fails
// once the credit is gone and collecting leaves too little room to earn more.
const (
	maxTraced = 48
	// The credit stops at this many times the limit.
	maxCredit = 4
	// A hook is asked again at most this often for one allocation.
	maxRounds = 4
)

func (s *State) spendCredit(o Order, allocated, traced int) {
	s.sinceFailure += allocated
	if o.Requested {
		traced = 0 // it says nothing of how full the heap is
	}
	s.credit = min(s.credit+maxTraced*min(allocated, unbounded/maxTraced), maxCredit*min(s.Limit, unbounded)) - traced
}

// Enough reports whether the last collection left the heap fit to go on.
func (s State) Enough() bool {
	if s.Limit == 0 {
		return true
	}
	room := s.Limit - s.last.CopyReserve - s.Used // with the holes: an estimate must not fail an allocation
	// Not all room can be used: copies need some, and holes may be too short.
	starved := s.credit < 0 && room/4 < s.last.cost()/maxTraced
	// With more in gaps than is free, the heap would soon be back.
	cramped := s.Wasteful() && s.waste.gaps > room
	return !starved && !cramped
}

// Escalate returns what to try when an order has not made enough room for an
// allocation. It reports false if nothing is left.
func (s State) Escalate(tried Order) (Order, bool) {
	next := Order{Depth: Full, LastResort: tried.LastResort, round: tried.round}
	switch {
	case s.last.Phase != Idle:
		next = Order{Hurry: true}
	case s.last.Depth == Nursery || s.last.Depth == Finish:
		if s.headroom.lost { // without empty blocks, one full collection would follow another
			next.Depth = Compact
		}
	case tried.Depth != Compact && s.Wasteful():
		next.Depth = Compact
	case tried.LastResort:
		return Order{}, false
	case s.Hooked && tried.round < maxRounds && (tried.round == 0 || s.shrank):
		// The hook can now see how full the heap is, and may give up part of what it
		// keeps. In the last resort it would have to give up all.
		next.round++
	default:
		next.LastResort = true
	}
	return next, true
}

// Failed returns the state after an allocation has failed. It has fresh credit, so that a handler
// can run. But a program that fails again and again and gets nowhere must not collect for ever on
// that, so it has to allocate or let go of something in between.
func (s State) Failed() State {
	if s.failedAt == 0 || s.sinceFailure >= block {
		s = s.Under(s.Limit)
	}
	if s.failedAt, s.sinceFailure = s.Used, 0; s.Stuck() {
		s.Next = Order{Depth: Full}
	}
	return s
}

// Credit returns the bytes that may still be traced before the heap counts as starved.
func (s State) Credit() int { return s.credit }

// Refund returns the state with the credit that it had before collecting in vain for a
// request, if that was a large one. Smaller requests may be doing well in the room that there is.
func (s State) Refund(credit, size int) State {
	if size > block {
		s.credit = max(s.credit, credit)
	}
	return s
}

// Stuck reports, after a failure, whether the next allocation has to be judged by a full
// collection, even if it would fit in what the last one freed.
func (s State) Stuck() bool { return s.Limit > 0 && s.credit < 0 }

// Under returns the state of a heap that has another limit, and fresh credit.
func (s State) Under(limit int) State {
	s.Limit, s.credit, s.failedAt = limit, maxCredit*min(limit, unbounded), 0
	return s
}
