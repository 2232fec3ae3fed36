package process

import (
	"slices"
	"time"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A finalBatch is the finalizers that one collection has to look at.
type finalBatch struct {
	batch
	*Queues
	values bool // some have references for values
}

// packetPages makes a packet about as long as waking a worker takes.
const packetPages = 64

// newBatch returns nil if there is no work.
func (s *Queues) newBatch(c trace.Collection) *finalBatch {
	var due [][]record
	var values bool
	if !c.Nursery() {
		due, values = s.old.pages, s.oldValues
		s.old, s.oldValues = records{}, false
	}
	for _, l := range s.young.all() {
		due, values = append(due, l.own.pages...), values || l.own.values
		l.own = registrations{}
	}
	if len(due) == 0 {
		return nil
	}
	s.oldValues = s.oldValues || values
	b := &finalBatch{batch{Spec: Spec{Strength: Final}, collection: c}, s, values}
	for pages := range slices.Chunk(due, packetPages) {
		b.addPacket().pages = pages
	}
	b.distinct = len(b.packets)
	return b
}

// findLinks voids what was cancelled, and links each queue to its values.
func (b *finalBatch) findLinks() {
	if !b.values && len(b.cancelled) == 0 {
		return
	}
	b.run(func(p *packet) {
		for _, page := range p.pages {
			for i := range page {
				if r := &page[i]; r.queue == object.Nil || b.cancelled.has(r.ticket()) {
					r.queue = object.Nil
				} else if o := b.unreached(b.encoding.Unbox(r.value)); o != object.Nil {
					p.link(b.unreached(r.queue), object.Nil, o)
				}
			}
		}
	})
}

// choose fires the finalizers whose objects are outside R1, links their queues to
// those objects, and reports whether there are any.
func (b *finalBatch) choose() bool {
	before := b.pending()
	b.run(func(p *packet) {
		p.settled = true
		moves := p.delegate.MayMoveObjects()
		b.update(p, func(r *record, queueReached, objectReached bool) {
			revives := !objectReached && r.cause() == Revived
			if revives {
				r.fire()
				p.link(awaiting(r.queue, queueReached), object.Nil, r.object.Ref())
			}
			if moves || !queueReached || !revives {
				p.settled = false
			}
		})
	})
	return b.pending() > before
}

// settle voids the finalizers whose queues are outside R2, and fires the cleanups
// whose objects are.
func (b *finalBatch) settle() {
	b.run(func(p *packet) {
		if p.settled {
			return
		}
		b.update(p, func(r *record, queueReached, _ bool) {
			if queueReached {
				r.fire()
			} else {
				r.queue = object.Nil
			}
		})
	})
}

// update gives the packet's records their current addresses, and calls doubt with
// each whose queue or object is not reached so far.
func (b *finalBatch) update(p *packet, doubt func(r *record, queueReached, objectReached bool)) {
	c, encoding, moves := b.collection, b.encoding, p.delegate.MayMoveObjects()
	var last, queue object.Ref // neighbours tend to share a queue
	var queueReached bool
	for _, page := range p.pages {
		for i := range page {
			r := &page[i]
			if r.queue == object.Nil {
				continue
			}
			if r.queue != last {
				last = r.queue
				queue, queueReached = c.Locate(last)
			}
			objectReached := true
			if o := encoding.Unbox(r.object); o != object.Nil && (moves || !r.fired()) {
				if o, objectReached = c.Locate(o); moves {
					r.object = r.object.WithRef(o)
				}
			}
			if moves {
				r.queue = queue
				if o := encoding.Unbox(r.value); o != object.Nil {
					o, _ = c.Locate(o)
					r.value = r.value.WithRef(o)
				}
			}
			if !queueReached || !objectReached {
				doubt(r, queueReached, objectReached)
			}
		}
	}
}

// finish gives the fired finalizers to their queues, and keeps the others.
func (b *finalBatch) finish(t *trace.Tally) {
	start := time.Now()
	// The records of one thread are in order already.
	ordered := len(b.young.all()) == 1
	var unordered []record
	for _, p := range b.packets {
		for _, page := range p.pages {
			t.Seen += len(page)
			if first := &page[0]; len(page) == pageRecords && (ordered || !first.fired()) && sameFate(page) {
				list := b.listFor(first, len(page), t)
				list.pages = append(list.pages, page)
				continue
			}
			for i := range page {
				switch r := &page[i]; {
				case r.queue == object.Nil:
				case r.fired() && !ordered:
					unordered = append(unordered, *r)
				default:
					b.listFor(r, 1, t).push(*r, b.charge)
				}
			}
			freePage(page, b.charge)
		}
		p.release()
	}
	t.Cleared += len(unordered)
	b.pushInOrder(unordered)
	b.report(t, start)
}

// sameFate reports whether a page can move to another list as it is.
func sameFate(page []record) bool {
	queue, fired := page[0].queue, page[0].fired()
	for i := range page {
		if r := &page[i]; r.queue == object.Nil || r.fired() != fired || fired && r.queue != queue {
			return false
		}
	}
	return true
}

// listFor returns where n records like r go, and counts them if they fired.
func (b *finalBatch) listFor(r *record, n int, t *trace.Tally) *records {
	if !r.fired() {
		return &b.old
	}
	t.Cleared += n
	return b.fill(r.queue)
}
