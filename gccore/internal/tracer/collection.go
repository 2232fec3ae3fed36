package tracer

import (
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/space"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// Delegate implements [trace.Collection].
func (t *Tracer) Delegate() trace.TracingDelegate { return t.Engine }

// Local implements [trace.Collection].
func (t *Tracer) Local() (*trace.Queue, trace.Worker) { return &t.workers[0].objects.queue, 0 }

// Locate implements [trace.Collection].
func (t *Tracer) Locate(r object.Ref) (object.Ref, bool) {
	o := raw.Addr(r)
	if !t.bySlot() {
		return r, block.Marked(o)
	}
	h := o.Header()
	if h&raw.AgeBits == raw.Forwarded {
		return object.Ref(h.Forwardee()), true
	}
	return r, t.visitedBefore(h)
}

// Parallel implements [trace.Collection].
func (t *Tracer) Parallel(n int, shard func(index int, q *trace.Queue, w trace.Worker)) {
	if n > 1 && t.canRecruit() {
		for i := n - 1; i >= 0; i-- {
			t.crew.Add(func(id int) {
				w := t.workers[id]
				w.start()
				t.Region("gc shard", func() { shard(i, &w.objects.queue, w.objects.worker) })
				w.help()
			})
		}
		t.budget.Store(block.Unlimited)
		t.runStage()
	} else {
		q, w := t.Local()
		for i := range n {
			shard(i, q, w)
		}
	}
	t.Drain()
}

// WatchVisits implements [trace.Collection].
func (t *Tracer) WatchVisits(visited func(old object.Ref)) {
	if visited == nil && t.visited != nil {
		t.gatherVisits()
		t.backlog.visits.Clear(true)
	}
	t.visited = visited
}

func (t *Tracer) gatherVisits() {
	for _, w := range t.workers {
		if w.scratch != nil {
			w.visits.flush(&t.backlog.visits)
		}
	}
}

// reportVisits passes on some of the visits that workers have noted, if there are any.
func (t *Tracer) reportVisits() (reported bool) {
	if t.visited == nil {
		return false
	}
	// A chain makes one visit at a time, which need not go through the backlog.
	w := t.workers[0]
	n := copy(w.reporting[:], w.visits.addrs[:w.visits.n])
	if w.visits.n = 0; n == 0 {
		t.gatherVisits()
		n = t.backlog.visits.Take(w.reporting[:])
	}
	for i := 0; i < n && t.visited != nil; i++ {
		t.visited(object.Ref(w.reporting[i]))
	}
	return n > 0
}

// Nursery implements [trace.Collection].
func (t *Tracer) Nursery() bool { return t.Young }

// Judges implements [trace.Collection].
func (t *Tracer) Judges() bool { return !t.Young || t.Target != nil }

// Promotes implements [trace.Collection].
func (t *Tracer) Promotes() bool { return !t.Age }

// Marking implements [trace.Collection].
func (t *Tracer) Marking() bool { return t.marking || t.Marker != nil }

// LastResort implements [trace.Collection].
func (t *Tracer) LastResort() bool { return t.Env.LastResort }

// Usage implements [trace.Collection].
func (t *Tracer) Usage() (used, limit int) { return t.Used, t.Limit }

// Reached implements [trace.Collection].
func (t *Tracer) Reached() (bytes int) {
	for _, w := range t.workers {
		bytes += w.survived + w.charged
	}
	return bytes
}

// Discount implements [trace.Collection].
func (t *Tracer) Discount(bytes int) { t.result.Discounted += bytes }

// Free implements [trace.Collection].
func (t *Tracer) Free(o object.Ref) {
	if !t.bySlot() {
		space.UnmarkExtent(raw.Addr(o))
	}
}

// Record implements [trace.Collection].
func (t *Tracer) Record(tally trace.Tally) {
	t.result.Tallies = append(t.result.Tallies, tally)
	t.result.Rescanned += 2 * raw.WordSize * tally.Seen
}
