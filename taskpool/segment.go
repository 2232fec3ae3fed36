package taskpool

import (
	"context"
	"sync/atomic"
	"time"
)

// The flags of a segment's filled count.
const (
	sealed    = 1 << 30
	appending = 1 << 29 // a producer owns the next slot
	flags     = sealed | appending
)

// A segment is a run of a group's tasks, queued as a job of one index. Tasks are
// appended while it is queued, until the first worker to take it seals it. So
// the group's count, which all workers share, changes by segment and not by task.
type segment struct {
	job
	group   *Group
	tasks   []func(*Worker) error
	filled  atomic.Int32 // hands over that many tasks; may have flags
	started atomic.Int32
}

func newSegment(g *Group, tasks []func(*Worker) error) *segment {
	s := &segment{group: g, tasks: tasks}
	s.job = job{scope: &g.scope, body: s, grain: single}
	return s
}

// append adds a task, unless the segment is full, sealed or being appended to. A
// worker that seals it meanwhile does not wait, and takes only the earlier tasks.
func (s *segment) append(task func(*Worker) error) bool {
	n := s.filled.Load()
	if int(n) >= len(s.tasks) || !s.filled.CompareAndSwap(n, n|appending) { // any flag makes n too large
		return false
	}
	s.tasks[n] = task
	if s.filled.CompareAndSwap(n|appending, n+1) {
		return true
	}
	s.tasks[n] = nil
	return false
}

func (s *segment) offer(w *Worker) {
	s.scope.add(1)
	w.littered = true
	w.offer(piece{Job: &s.job, Hi: 1}, 1)
}

// run gives the segment to the first worker that takes it. Each later one splits
// off a segment of its own, so that they do not all count their tasks in one word.
func (s *segment) run(w *Worker, _, hi int) int {
	w.counts.unflushed-- // the tasks count, and not the batch that holds them
	if w.seat == nil {
		s.letFill()
	}
	if n := s.filled.Or(sealed); n&sealed == 0 {
		s.start(w, n&^flags)
	} else {
		s.split(w, n&^flags)
	}
	return hi
}

// letFill gives a fast producer the time to fill s. Each segment costs it an allocation and
// several cache misses, and one is large only if the one before filled up quickly.
func (s *segment) letFill() {
	const appendTime = 16 * time.Nanosecond
	if empty := len(s.tasks) - int(s.filled.Load()&^appending); empty >= minSegment { // never, once it is sealed
		for spin := newSpin(); spin.elapsed < time.Duration(empty)*appendTime; {
			spin.turn()
		}
	}
}

func (s *segment) context() context.Context { return s.group.outcome.ctx }

// split takes half of those among the n tasks that have not started.
func (s *segment) split(w *Worker, n int32) {
	half := (n - s.started.Load() + 1) / 2
	if half <= 0 {
		return
	}
	end := s.started.Add(half)
	if end < n {
		s.offer(w)
	}
	if first := end - half; first < n {
		own := newSegment(s.group, s.tasks[first:min(end, n)])
		own.filled.Store(int32(len(own.tasks)) | sealed)
		own.start(w, int32(len(own.tasks)))
	}
}

// start runs the n tasks one at a time, with the segment queued again meanwhile,
// so that a long task holds up none of the others. That also lets it stop when
// the time slice is over.
func (s *segment) start(w *Worker, n int32) {
	if n > 1 {
		s.offer(w)
	}
	g, slice, returned := s.group, w.slice.number, false
	defer g.outcome.cancelUnless(&returned)
	for i := s.started.Add(1) - 1; i < n; i = s.started.Add(1) - 1 {
		task := s.tasks[i]
		s.tasks[i] = nil
		if g.limit > 0 {
			g.backlog.Add(-1)
		}
		if g.outcome.proceed() {
			w.counts.unflushed++
			g.outcome.report(task(w))
		}
		if w.slice.countTask(); w.slice.ended(slice) {
			break
		}
	}
	returned = true
}
