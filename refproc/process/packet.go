package process

import (
	"math"
	"sync"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A tracer is all that it takes to keep an object alive: a delegate, and the
// local queue of the worker that calls it.
type tracer struct {
	delegate trace.TracingDelegate
	queue    *trace.Queue
	worker   trace.Worker
}

func (t tracer) retain(o object.Ref) { t.delegate.TraceObject(t.queue, o, t.worker) }

// A packet is as much of a batch as one worker takes at a time.
//
// A packet either sweeps holders or traces links, and all packets that run
// together do the same. So no holder is moved or scanned while it is being used.
type packet struct {
	*batch
	tracer
	chunks  []*chunk
	touched []span
	pages   [][]record // in place of those, if the batch is of finalizers
	settled bool       // the pages are up to date, and nothing more in them fires

	ready    []object.Ref // to be retained
	links    []link       // to be retained if more is reached
	cleared  []clearance
	unlisted int // places that were cleared, and have no need to be listed
	seen     int // places
	kept     int // places in the surviving holders of chunks
}

// A clearance is a cleared place.
type clearance struct {
	holder object.Ref
	place  int
}

// Packets are pooled for the sake of their lists.
var packets = sync.Pool{New: func() any { return new(packet) }}

func (b *batch) addPacket() *packet {
	p := packets.Get().(*packet)
	p.batch, b.packets = b, append(b.packets, p)
	return p
}

func (p *packet) release() {
	*p = packet{ready: p.ready[:0], links: p.links[:0], cleared: p.cleared[:0]}
	packets.Put(p)
}

// A step handles some places of a holder, which is at its current address.
type step func(p *packet, s span, reached bool)

func (p *packet) sweep(do step, last bool) {
	c := p.collection
	p.seen, p.kept = 0, 0
	for _, chunk := range p.chunks {
		n := 0
		for _, holder := range chunk.holders[:chunk.n] {
			holder, reached := c.Locate(holder)
			places := p.places(holder, math.MaxInt)
			if p.seen += places; reached || !last {
				do(p, span{holder, 0, places}, reached)
				chunk.holders[n] = holder
				n++
				p.kept += places
			}
		}
		chunk.n = n
	}
	for _, s := range p.touched {
		holder, reached := c.Locate(s.holder)
		if reached || !last {
			do(p, span{holder, s.first, p.places(holder, s.end)}, reached)
		}
		p.seen += s.end - s.first
	}
}

func (p *packet) places(holder object.Ref, most int) int {
	if p.Len == nil {
		return 1
	}
	return min(p.Len(holder), most)
}

// unreached returns o if it is an object that has not been reached, or else Nil.
func (b *batch) unreached(o object.Ref) object.Ref {
	if o != object.Nil {
		if _, reached := b.collection.Locate(o); !reached {
			return o
		}
	}
	return object.Nil
}

// awaiting returns o unless it is reached.
func awaiting(o object.Ref, reached bool) object.Ref {
	if reached {
		return object.Nil
	}
	return o
}

// findLinks turns retained soft places and ephemerons into links.
func (p *packet) findLinks(s span, reached bool) {
	awaited := awaiting(s.holder, reached)
	for i := s.first; i < s.end; i++ {
		if p.Strength == Ephemeron {
			if o := p.unreached(p.Value.Get(s.holder, i)); o != object.Nil {
				p.link(p.unreached(p.Referent.Get(s.holder, i)), awaited, o)
			}
		} else if o := p.unreached(p.Referent.Get(s.holder, i)); o != object.Nil && p.retains(s.holder, i) {
			p.link(awaited, object.Nil, o)
		}
	}
}

// clearEarly clears the places whose referents are outside R1.
func (p *packet) clearEarly(s span, _ bool) {
	for i := s.first; i < s.end; i++ {
		if p.unreached(p.Referent.Get(s.holder, i)) != object.Nil && (p.Strength != Soft || !p.retains(s.holder, i)) {
			p.Referent.Clear(s.holder, i)
			p.cleared = append(p.cleared, clearance{s.holder, i})
		}
	}
}

// settle clears the places whose referents are outside R2, and updates the rest.
func (p *packet) settle(s span, _ bool) {
	for i := s.first; i < s.end; i++ {
		if p.update(p.Referent, s.holder, i) {
			if p.Value != nil {
				p.update(p.Value, s.holder, i)
			}
			continue
		}
		if p.Value != nil {
			p.Value.Clear(s.holder, i)
		}
		if p.Referent.Clear(s.holder, i); p.Enqueue != nil {
			p.cleared = append(p.cleared, clearance{s.holder, i})
		} else {
			p.unlisted++
		}
	}
}

// update follows a referent that moved. It reports false for one that died.
func (p *packet) update(f Field, holder object.Ref, i int) bool {
	o := f.Get(holder, i)
	if o == object.Nil {
		return true
	}
	now, reached := p.collection.Locate(o)
	if now != o {
		f.Set(holder, i, now)
	}
	return reached
}
