package tracer

import (
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// Delegate implements [trace.Collection].
func (t *Tracer) Delegate() trace.TracingDelegate { return t.Engine }

// Local implements [trace.Collection].
func (t *Tracer) Local() (*trace.Queue, trace.Worker) { return &t.workers[0].objects.queue, 0 }

// Locate implements [trace.Collection].
func (t *Tracer) Locate(o object.Ref) (object.Ref, bool) {
	now, reached := t.Trace.Locate(raw.Addr(o))
	return object.Ref(now), reached
}

// Parallel implements [trace.Collection].
func (t *Tracer) Parallel(n int, shard func(index int, q *trace.Queue, w trace.Worker)) {
	if n > 1 && t.canRecruit() {
		for i := n - 1; i >= 0; i-- {
			t.addPacket("gc shard", func(w *worker) { shard(i, &w.objects.queue, w.objects.worker) })
		}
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
	t.visited = visited
	t.noting = visited != nil || t.List || t.Trace.Census
	if visited == nil {
		for _, w := range t.workers {
			w.visits = w.visits[:0]
		}
	}
}

// reportVisits passes on the visits that workers have noted, if there are any.
func (t *Tracer) reportVisits() (reported bool) {
	for _, w := range t.workers {
		for len(w.visits) > 0 {
			t.visited(w.visits.Pop())
			reported = true
		}
	}
	return reported
}

// Nursery implements [trace.Collection].
func (t *Tracer) Nursery() bool { return t.Trace.Nursery }

// LastResort implements [trace.Collection].
func (t *Tracer) LastResort() bool { return t.Cycle.LastResort }

// Usage implements [trace.Collection].
func (t *Tracer) Usage() (used, limit int) { return t.Used, t.Limit }

// Record implements [trace.Collection].
func (t *Tracer) Record(tally trace.Tally) { t.result.Tallies = append(t.result.Tallies, tally) }
