package process

import (
	"math/bits"
	"time"
	"unsafe"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A link is something to do once an object has been reached:
//
//	on                 then
//	an ephemeron's key retain its value
//	a holder           follow its places
//	a queue            follow its records
//
// Each place and each queue has at most one at a time, and has paid for it.
type link struct {
	on     object.Ref // Nil once the link is spent
	target object.Ref
	kind   uint32 // valueLink, queueLink, or the number of a Kind plus firstKind
	next   uint32 // one more than an index: in a bucket, or among the spent
}

const (
	valueLink = iota
	queueLink
	firstKind
)

// linkBytes includes a bucket.
const linkBytes = int(unsafe.Sizeof(link{})) + 4

// A waitlist holds the links that are not spent. It is a plain list, until a chain
// calls for a hash table by the object that each waits for.
type waitlist struct {
	links   []link
	spent   uint32
	buckets []uint32 // empty while it is a plain list
	visit   func(object.Ref)
}

func (r *round) await(l link) {
	i := r.spent
	if i != 0 {
		r.spent = r.links[i-1].next
		r.links[i-1] = l
	} else {
		r.links = append(trace.Grow(r.config.Memory, r.links, 1), l)
		i = uint32(len(r.links))
	}
	switch {
	case len(r.buckets) == 0:
	case len(r.links) > 2*len(r.buckets):
		r.rehash()
	default:
		r.hash(i)
	}
}

// spend does what link i was waiting for. It must be in no bucket.
func (r *round) spend(i uint32) {
	l := r.links[i-1]
	r.links[i-1], r.spent = link{next: r.spent}, i
	if l.kind == valueLink {
		r.keep(l.target)
		return
	}
	if now, _ := r.c.Locate(l.on); l.kind == queueLink {
		r.linkQueue(now)
	} else {
		r.linkHolder(r.kinds[l.kind-firstKind], now)
	}
}

// closure traces until no link leads further.
//
// Most heaps get there in a pass or two. But a chain can take a pass for each link, so
// what is left then is hashed, and each first visit looks its object up.
func (r *round) closure() {
	if r.retained == 0 {
		return
	}
	defer func(start time.Time) {
		if r.retained = 0; r.tallies[Ephemeron].Kind != "" {
			r.tallies[Ephemeron].Time += time.Since(start)
		}
	}(time.Now())
	const passes = 3
	for range passes {
		r.c.Drain()
		r.retained = 0
		if r.pass(); r.retained == 0 {
			return
		}
	}
	// The pass catches what was reached before the watch began.
	r.c.WatchVisits(r.visit)
	r.pass()
	r.rehash()
	r.c.Drain()
	r.c.WatchVisits(nil)
	r.buckets = r.buckets[:0]
}

// pass spends the links whose objects have been reached. Those that this adds wait for the next.
func (r *round) pass() {
	for i := range len(r.links) {
		if on := r.links[i].on; on != object.Nil && !r.unreached(on) {
			r.spend(uint32(i + 1))
		}
	}
}

func (r *round) rehash() {
	n := 1 << bits.Len(uint(len(r.links)/2))
	r.buckets = trace.Grow(r.config.Memory, r.buckets[:0], n)[:n]
	clear(r.buckets)
	for i, l := range r.links {
		if l.on != object.Nil {
			r.hash(uint32(i + 1))
		}
	}
}

func (w *waitlist) hash(i uint32) {
	head := w.bucket(w.links[i-1].on)
	w.links[i-1].next, *head = *head, i
}

// bucket keeps neighbours in the heap close in the table, since they tend to be
// visited together, and scatters each 32 KiB of addresses.
func (w *waitlist) bucket(o object.Ref) *uint32 {
	scatter := uint64(o>>15) * 0x9e3779b97f4a7c15 >> 32
	return &w.buckets[(uint64(o>>3)+scatter)&uint64(len(w.buckets)-1)]
}

func (r *round) visited(o object.Ref) {
	for at := r.bucket(o); *at != 0; {
		i := *at
		l := &r.links[i-1]
		if l.on != o {
			at = &l.next
			continue
		}
		kind := l.kind
		*at = l.next
		if r.spend(i); kind != valueLink { // it may have added links, and moved the table
			at = r.bucket(o)
		}
	}
}

// dropLinks also frees their memory, unless keep is set.
func (w *waitlist) dropLinks(m trace.Memory, keep bool) {
	if w.links, w.spent = w.links[:0], 0; !keep {
		w.links, w.buckets = trace.Shrink(m, w.links), trace.Shrink(m, w.buckets)
	}
}
