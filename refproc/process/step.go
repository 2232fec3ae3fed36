package process

import (
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// maxPasses ends a marking that each pass takes only a little further, as along a chain
// of ephemerons. The last pause does the rest in linear time.
const maxPasses = 8

// stepping is how far the steps of one marking have come.
//
// They make passes over all that is not settled. An entry is settled once all its
// objects are reached: marks are never taken back, so it stays so until it is touched.
// A pass also retains what reached holders and queues lead to. It only samples soft
// referents until all that is strongly reachable is known, and later ones retain them.
type stepping struct {
	begun, done bool
	passes      int
	added       int // entries, by the pauses that had a step

	// Of this pass.
	looked, progress int // entries, and those of them that it settled
	retained         bool

	soft     bool // the cutoff is chosen
	cutoff   uint64
	strongly int // bytes reached by then

	// The pass goes through each kind's holders and then its doubts, and at last the
	// records and their doubts. It takes no notice of what is added to a list meanwhile.
	kinds    int // when it began
	list     int
	at, end  int
	underway bool
}

// Step implements [trace.IncrementalHook].
func (p *Processor) Step(c trace.Collection, budget int) (done bool) {
	p.Queues.mu.Lock()
	defer p.Queues.mu.Unlock()
	r, s := p.round.begin(c), &p.stepping
	s.begun, r.cutoff = true, s.cutoff
	for left := budget + r.catchUp(budget); !s.done && left > 0; {
		if s.list == 0 && !s.underway {
			s.kinds = len(r.kinds)
		}
		if s.list < 2*s.kinds+2 {
			spent := r.stepList(left)
			left, s.looked = left-spent, s.looked+spent
			continue
		}
		if r.endPass(budget); r.retained > 0 { // the next pass has to wait for the marker
			return s.done
		}
	}
	s.retained = s.retained || r.retained > 0
	return s.done
}

// catchUp returns how many entries to look at beyond the budget. What is added during a
// marking outlives it and is work for the next, so steps that fell behind the mutators would
// make each marking longer than the last. They go faster the more the lists have grown, which
// keeps that to about an eighth.
func (r *round) catchUp(budget int) int {
	const fastest = 64 // entries looked at for each one added
	fresh, all := r.Queues.fresh, len(r.Queues.list)
	for _, k := range r.kinds {
		fresh, all = fresh+k.fresh, all+k.paid
	}
	pace := min(8*fastest*r.stepping.added/(1+all), fastest)
	fresh = min(fresh, budget)
	r.stepping.added += fresh
	return pace * fresh
}

// endPass decides whether another pass would shorten the last pause. After one that
// settled little, most of what is left is dying, and only that pause can deal with it.
func (r *round) endPass(budget int) {
	s := &r.stepping
	retained, sampled := s.retained || r.retained > 0, len(r.soft.all.stamps) > 0
	again := retained || sampled || s.progress > max(budget, s.looked/4)
	s.passes++
	s.done, s.list = !again || s.passes == maxPasses, 0
	s.looked, s.progress, s.retained = 0, 0, false
	switch {
	case !sampled:
	case retained && s.passes < maxPasses/2: // what lies behind that is not held softly
		r.cutOff(0)
	default:
		share, asked := r.askPolicy()
		if !asked {
			share = r.soft.excess(r.c.Reached())
		}
		r.cutOff(share)
		s.soft, s.cutoff, s.strongly = true, r.cutoff, r.c.Reached()
	}
}

// stepList goes on with one list, and returns about how many entries it looked at.
func (r *round) stepList(budget int) (spent int) {
	s, records := &r.stepping, &r.Queues.records
	var k *Kind
	if s.list/2 < s.kinds {
		k = r.kinds[s.list/2]
	}
	doubts := s.list%2 == 1
	if !s.underway {
		switch s.underway = true; {
		case k != nil && !doubts:
			s.at, s.end = k.settled.end, len(k.holders)
		case k != nil:
			s.at, s.end = 0, k.doubts
		case !doubts: // the records' doubts come first, as the new ones are fresh
			s.at, s.end = 0, len(records.doubts)
		default:
			s.at, s.end = records.examined, len(records.list)
		}
	}
	for s.at < s.end && spent < budget {
		switch {
		case k != nil && !doubts:
			spent += r.stepHolder(k, s.at)
			s.at++
		case k != nil:
			// It goes backwards, since a span that is settled makes way for the last.
			s.end--
			spent += r.stepSpan(k, s.end)
		case !doubts:
			spent += r.stepRecords(&records.doubts[s.at])
			s.at++
		default:
			n := min(64, s.end-s.at)
			r.examineRecords(n)
			s.at, spent = s.at+n, spent+n
		}
	}
	if s.at >= s.end {
		s.list, s.underway = s.list+1, false
	}
	return spent
}

// stepHolder settles a holder that is reached, unless its one place is in doubt. The
// places of a wide one all become doubts, which are looked at a span at a time.
func (r *round) stepHolder(k *Kind, at int) (spent int) {
	holder := k.holders[at]
	n := k.places(holder)
	switch {
	case r.unreached(holder):
		if k.Strength == Soft && !r.stepping.soft && n > 0 {
			r.samplePlace(k, holder, 0, false)
		}
		return 1
	case k.Len == nil && !r.stepPlace(k, holder, 0):
		return 1
	case k.Len != nil:
		for first := 0; first < n; first += 64 {
			k.spans = append(trace.Grow(k.memory, k.spans, 1), span{holder, first, 1<<min(64, n-first) - 1})
		}
		k.doubts = len(k.spans)
	}
	k.holders[at], k.holders[k.settled.end] = k.holders[k.settled.end], holder
	k.settled = part{k.settled.end + 1, k.settled.room + k.room(holder, n)}
	r.stepping.progress++
	return 1 + n/64
}

func (r *round) stepSpan(k *Kind, at int) (spent int) {
	if at >= k.doubts { // the list has been dropped since
		return 1
	}
	s := &k.spans[at]
	if !r.unreached(s.holder) { // or else it is not settled, and needs no span
		n := k.places(s.holder)
		for i := range s.places {
			if spent++; i >= n || r.stepPlace(k, s.holder, i) {
				s.mask &^= 1 << (i - s.first)
				r.stepping.progress++
			}
		}
		if s.mask != 0 {
			return spent
		}
	}
	k.doubts--
	k.spans[at], k.spans = k.spans[k.doubts], k.spans[:k.doubts]
	return spent + 1
}

// stepPlace follows a place of a holder that is reached, and reports whether that
// settles it.
func (r *round) stepPlace(k *Kind, holder object.Ref, i int) bool {
	if k.Strong != nil {
		r.keep(k.Strong.Get(holder, i))
	}
	referent := k.Referent.Get(holder, i)
	if r.unreached(referent) {
		switch s := &r.stepping; {
		case k.Strength != Soft:
			return false
		case !s.soft:
			r.samplePlace(k, holder, i, true)
			return false
		case !r.retains(k, holder, i):
			return false
		}
		r.retain(referent)
	}
	if k.Value != nil {
		r.keep(k.Value.Get(holder, i))
	}
	return true
}

// examineRecords takes the next n records, at most 64, across the gap.
func (r *round) examineRecords(n int) {
	s := &r.Queues
	var q queueCache
	kept := span{first: s.kept}
	for range n {
		s.examined++
		i := id(s.examined)
		f := s.at(i)
		if f.status() != void {
			q.load(r, f.queue)
		}
		switch f.status() {
		case cancelled:
			s.relink(q.Queue, i, f.next, f.prev)
			fallthrough
		case void:
			s.drop(f)
			r.stepping.progress++
		default:
			s.kept++
			s.move(q.Queue, i, id(s.kept))
			kept.mask = kept.mask<<1 | 1
		}
	}
	if r.stepRecords(&kept); kept.mask != 0 {
		s.doubts = append(trace.Grow(s.memory, s.doubts, 1), kept)
	}
	if s.examined == len(s.list) {
		s.list, s.examined, s.old = s.list[:s.kept], s.kept, s.kept
	}
}

// stepRecords takes those that are settled out of a span.
func (r *round) stepRecords(s *span) (spent int) {
	var q queueCache
	for i := range s.places {
		spent++
		f := &r.Queues.list[i]
		if f.status() != void {
			if q.load(r, f.queue); !q.reached {
				continue
			}
			if r.follow(f); f.status() == watching && r.unreached(r.Queues.encoding.Unbox(f.object)) {
				continue
			}
		}
		s.mask &^= 1 << (i - s.first)
		r.stepping.progress++
	}
	return spent + 1
}
