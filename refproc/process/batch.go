package process

import (
	"cmp"
	"slices"
	"time"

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
		b.packets = append(b.packets, newPacket(b, chunks, nil))
	}
	if b.distinct = len(b.packets); touched != nil {
		b.packets = append(b.packets, newPacket(b, nil, touched))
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

// sweep takes a step on every holder. The last sweep passes over the unreached,
// and forgets them.
func (b *batch) sweep(s step, last bool) { b.run(func(p *packet) { p.sweep(s, last) }) }

// finish enqueues what was cleared, and gives the survivors back to the kind.
func (b *batch) finish(t *trace.Tally) {
	start := time.Now()
	for _, list := range b.clearedInOrder() {
		for _, f := range list {
			t.Cleared += b.enqueue(f)
		}
	}
	for _, p := range b.packets {
		t.Seen += p.seen
		t.Cleared += p.unlisted
		b.kind.oldPlaces += p.kept
		b.kind.promote(p.chunks)
		p.release()
	}
	t.Kind = b.Strength.String()
	t.Time += b.time + time.Since(start)
}

// enqueue returns 1 if the holder survived, and otherwise 0.
func (b *batch) enqueue(f clearance) int {
	holder, reached := b.collection.Locate(f.holder)
	if !reached {
		return 0
	}
	if b.Enqueue != nil {
		if b.Strength == Final {
			f.revived, _ = b.collection.Locate(f.revived)
		}
		b.Enqueue(holder, f.place, f.revived)
	}
	return 1
}

// clearedInOrder returns lists that are in order of stamp when laid end to end.
// Holders that one thread registered are in that order already.
func (b *batch) clearedInOrder() [][]clearance {
	var lists [][]clearance
	sorted, latest := true, uint64(0)
	for _, p := range b.packets {
		lists = append(lists, p.cleared)
		for _, f := range p.cleared {
			sorted, latest = sorted && f.stamp >= latest, f.stamp
		}
	}
	if sorted {
		return lists
	}
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(x, y clearance) int { return cmp.Compare(x.stamp, y.stamp) })
	return [][]clearance{all}
}

type batches []*batch

func (all batches) of(s Strength) batches {
	return slices.DeleteFunc(slices.Clone(all), func(b *batch) bool { return b.Strength != s })
}

// clearEarly clears the places whose referents are not reached so far, and
// reports whether there were any.
func (all batches) clearEarly() (some bool) {
	for _, b := range all {
		b.sweep((*packet).clearEarly, false)
		some = some || slices.ContainsFunc(b.packets, func(p *packet) bool { return len(p.cleared) > 0 })
	}
	return some
}
