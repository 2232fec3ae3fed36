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
// A pass also retains what reached holders and queues lead to. The first only samples
// soft referents, and the later ones retain them.
type stepping struct {
	begun, done bool
	passes      int
	progress    int // of this pass, in entries settled
	retained    bool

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
	for left := budget; !s.done && left > 0; {
		if s.list == 0 && !s.underway {
			s.kinds = len(r.kinds)
		}
		if s.list < 2*s.kinds+2 {
			left -= r.stepList(left)
			continue
		}
		again := s.retained || r.retained > 0 || s.progress > budget || !s.soft && len(r.soft.all.stamps) > 0
		s.passes++
		s.done, s.list, s.progress, s.retained = !again || s.passes == maxPasses, 0, 0, false
		if !s.soft && len(r.soft.all.stamps) > 0 {
			r.cutOff(r.share())
			s.soft, s.cutoff, s.strongly = true, r.cutoff, c.Reached()
		}
		if r.retained > 0 { // the next pass has to wait for the marker
			return s.done
		}
	}
	s.retained = s.retained || r.retained > 0
	return s.done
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
			span := span{first: s.at, mask: 1<<n - 1}
			if spent += r.stepRecords(&span); span.mask != 0 {
				records.doubts = append(trace.Grow(r.config.Memory, records.doubts, 1), span)
			}
			s.at += n
			records.examined = s.at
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
		if k.Strength == Soft && r.stepping.passes == 0 && n > 0 {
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
