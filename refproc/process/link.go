package process

import (
	"math/bits"
	"slices"
	"time"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A link is an edge that counts once two objects have been reached. Either may be
// Nil, for one that has been.
//
//	                   first    second  target
//	ephemeron          key      holder  value
//	retained soft      holder           referent
//	finalizer          queue            value
//	chosen finalizer   queue            object
type link struct {
	first, second object.Ref
	target        object.Ref // Nil once it is retained
	next          *link      // in a waitlist
}

func (p *packet) link(first, second, target object.Ref) {
	if first == object.Nil && second == object.Nil {
		p.ready = append(roomy(p.ready), target)
	} else {
		p.links = append(roomy(p.links), link{first: first, second: second, target: target})
	}
}

// roomy doubles a full list. One table can fill it with millions, which append
// would copy five times over.
func roomy[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

// advance retains l's target, or else leaves in first what l is waiting for.
func (l *link) advance(c trace.Collection, t tracer) {
	for l.first != object.Nil || l.second != object.Nil {
		if l.first != object.Nil {
			if _, reached := c.Locate(l.first); !reached {
				return
			}
		}
		l.first, l.second = l.second, object.Nil
	}
	t.retain(l.target)
	l.target = object.Nil
}

func (l link) spent() bool { return l.target == object.Nil }

// follow retains what the packet's links lead to so far.
func (p *packet) follow() {
	for _, o := range p.ready {
		p.retain(o)
	}
	p.ready = p.ready[:0]
	for i := range p.links {
		p.links[i].advance(p.collection, p.tracer)
	}
	p.links = slices.DeleteFunc(p.links, link.spent)
}

func (b *batch) pending() (n int) {
	for _, p := range b.packets {
		n += len(p.ready) + len(p.links)
	}
	return n
}

// closure traces until no link leads further.
//
// Most heaps get there in a round or two, which all workers share. But a chain
// can take a round for each link, so what is left then goes on a waitlist.
func (all batches) closure(c trace.Collection) {
	const rounds = 3
	for range rounds {
		moved := false
		for _, b := range all {
			if before := b.pending(); before > 0 {
				b.run((*packet).follow)
				moved = moved || b.pending() < before
			}
		}
		if !moved {
			return
		}
	}
	all.await(c)
}

// await advances each link only when the object it waits for is visited.
func (all batches) await(c trace.Collection) {
	n, busiest := 0, all[0]
	for _, b := range all {
		if n += b.pending(); b.pending() > busiest.pending() {
			busiest = b
		}
	}
	if n == 0 {
		return
	}
	defer busiest.clock(time.Now())
	q, worker := c.Local()
	w := waitlist{c, tracer{c.Delegate(), q, worker}, make([]*link, 1<<bits.Len(uint(n)))}
	c.WatchVisits(w.visited)
	for _, b := range all {
		for _, p := range b.packets {
			for i := range p.links {
				w.advance(&p.links[i])
			}
		}
	}
	c.Drain()
	c.WatchVisits(nil)
	for _, b := range all {
		for _, p := range b.packets {
			for i := range p.links {
				p.links[i].next = nil // or a pooled packet would keep others' lists
			}
			p.links = slices.DeleteFunc(p.links, link.spent)
		}
	}
}

// A waitlist is a chained hash table of links, by the object they wait for.
type waitlist struct {
	collection trace.Collection
	tracer     tracer
	buckets    []*link
}

// bucket keeps neighbours in the heap close in the table, since they tend to be
// visited together, and scatters each 32 KiB of addresses.
func (w *waitlist) bucket(o object.Ref) **link {
	scatter := uint64(o>>15) * 0x9e3779b97f4a7c15 >> 32
	return &w.buckets[(uint64(o>>3)+scatter)&uint64(len(w.buckets)-1)]
}

func (w *waitlist) advance(l *link) {
	if l.advance(w.collection, w.tracer); !l.spent() {
		head := w.bucket(l.first)
		l.next, *head = *head, l
	}
}

func (w *waitlist) visited(o object.Ref) {
	for at := w.bucket(o); *at != nil; {
		if l := *at; l.first == o {
			*at, l.first = l.next, object.Nil
			w.advance(l)
		} else {
			at = &l.next
		}
	}
}
