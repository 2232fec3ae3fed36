package process

import (
	"sync/atomic"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// The steps of a round that choose finalizers and revive their objects. All are chosen before any
// is revived, or reviving one object would keep the finalizer of another from firing.

// A shard has up to about as many records as can be looked at while a worker wakes.
const (
	shardRecords = 32 << 10
	shardSpans   = shardRecords / 64
)

// A runStep is a step on adjacent records, for any worker.
type runStep func(*round, []record, *trace.Queue, trace.Worker)

// eachRun takes a step on the records that are due, on several workers if they are many.
func (r *round) eachRun(spans []span, from int, step runStep) {
	rest := r.Queues.list[from:]
	shards := 1 + max(len(spans)/shardSpans, len(rest)/shardRecords)
	if shards == 1 {
		r.stepShard(spans, rest, step, r.queue, r.worker)
		return
	}
	r.c.Parallel(shards, func(i int, q *trace.Queue, w trace.Worker) {
		r.stepShard(share(spans, i, shards), share(rest, i, shards), step, q, w)
	})
}

// share returns part i of n.
func share[T any](all []T, i, n int) []T { return all[len(all)*i/n : len(all)*(i+1)/n] }

func (r *round) stepShard(spans []span, rest []record, step runStep, q *trace.Queue, w trace.Worker) {
	for _, s := range spans {
		for i := range s.places {
			step(r, r.Queues.list[i:i+1], q, w)
		}
	}
	step(r, rest, q, w)
}

// choose picks the finalizers whose objects are outside R1, and reports whether there
// are any.
func (r *round) choose(spans []span, from int) bool {
	r.choice.some.Store(false)
	r.choice.waits.Store(false)
	r.eachRun(spans, from, (*round).chooseIn)
	return r.choice.some.Load()
}

// A choice is what the workers of choose have found.
type choice struct {
	some  atomic.Bool
	waits atomic.Bool // one of them is for a queue that is not reached
}

func (r *round) chooseIn(run []record, _ *trace.Queue, _ trace.Worker) {
	queue, encoding := object.Nil, r.Queues.encoding
	for i := range run {
		if f := &run[i]; f.status() == watching && f.cause() == Revived && r.unreached(encoding.Unbox(f.object)) {
			if f.set(chosen); f.queue != queue {
				queue = f.queue
				setOnce(&r.choice.some, true)
				setOnce(&r.choice.waits, r.unreached(queue))
			}
		}
	}
}

// setOnce keeps workers from taking the flag's cache line from each other.
func setOnce(flag *atomic.Bool, set bool) {
	if set && !flag.Load() {
		flag.Store(true)
	}
}

// revive traces the chosen objects. Those of a queue that is not reached wait with it.
func (r *round) revive(spans []span, from int) bool {
	if r.choice.waits.Load() {
		r.awaitChosen(spans, from)
	}
	r.retained++ // so that a closure follows
	r.eachRun(spans, from, (*round).reviveIn)
	return true
}

func (r *round) awaitChosen(spans []span, from int) {
	var q queueCache
	for first, run := range r.Queues.runs(spans, from) {
		for i := range run {
			// One that leads to its value is waiting already, if it has to.
			if f := &run[i]; f.status() == chosen && !r.Queues.leads(f) {
				if q.load(r, f.queue); !q.reached {
					r.awaitQueue(&q, f, first+id(i))
				}
			}
		}
	}
}

func (r *round) reviveIn(run []record, q *trace.Queue, w trace.Worker) {
	queue, reached := object.Nil, false
	for i := range run {
		if f := &run[i]; f.status() == chosen {
			if f.queue != queue {
				queue, reached = f.queue, !r.unreached(f.queue)
			}
			if reached {
				r.delegate.TraceObject(q, f.object.Ref(), w)
			}
		}
	}
}
