package process

import (
	"slices"
	"time"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// packetChunks makes a packet about as long as waking a worker takes.
const packetChunks = 32

// A batch is the work that one kind has in one collection.
type batch struct {
	Spec
	kind       *Kind
	collection trace.Collection

	// No holder is in two packets, except that a last one for touched places may
	// repeat any. That one runs alone, and repeating a place does no harm.
	packets  []*packet
	distinct int

	cutoff uint64 // soft places with an earlier stamp are not retained
	time   time.Duration
}

// newBatch returns nil if there is no work.
func newBatch(c trace.Collection, k *Kind) *batch {
	due, touched := k.takeDue(c.Nursery())
	if due == nil && touched == nil {
		return nil
	}
	b := &batch{Spec: k.spec, kind: k, collection: c}
	size := packetChunks
	if b.Len != nil {
		size = 1
	}
	for chunks := range slices.Chunk(due, size) {
		b.addPacket().chunks = chunks
	}
	if b.distinct = len(b.packets); touched != nil {
		b.addPacket().touched = touched
	}
	return b
}

func (b *batch) clock(start time.Time) { b.time += time.Since(start) }

// run runs f on each packet, and then drains.
func (b *batch) run(f func(*packet)) {
	defer b.clock(time.Now())
	c := b.collection
	for _, packets := range [][]*packet{b.packets[:b.distinct], b.packets[b.distinct:]} {
		c.Parallel(len(packets), func(i int, q *trace.Queue, w trace.Worker) {
			packets[i].tracer = tracer{c.Delegate(), q, w}
			f(packets[i])
		})
	}
}

// finish enqueues what was cleared, and gives the survivors back to the kind.
func (b *batch) finish(t *trace.Tally, queues *Queues) {
	start := time.Now()
	for _, p := range b.packets {
		for _, f := range p.cleared {
			if holder, reached := b.collection.Locate(f.holder); reached {
				t.Cleared++
				b.enqueue(holder, f.place, queues)
			}
		}
		t.Seen += p.seen
		t.Cleared += p.unlisted
		b.kind.oldPlaces += p.kept
		b.kind.promote(p.chunks)
		p.release()
	}
	b.report(t, start)
}

func (b *batch) enqueue(holder object.Ref, i int, s *Queues) {
	if b.Enqueue != nil {
		if queue, value := b.Enqueue(holder, i); queue != object.Nil {
			s.send(queue, Notice{Cleared, s.encoding.Box(holder), value})
		}
	}
}

func (b *batch) report(t *trace.Tally, start time.Time) {
	b.clock(start)
	t.Kind = b.Strength.String()
	t.Time += b.time
}

type batches []*batch

func (all batches) of(s Strength) batches {
	return slices.DeleteFunc(slices.Clone(all), func(b *batch) bool { return b.Strength != s })
}

// sweep takes a step on every holder. The last sweep passes over the unreached,
// and forgets them.
func (all batches) sweep(s step, last bool) {
	for _, b := range all {
		b.run(func(p *packet) { p.sweep(s, last) })
	}
}
