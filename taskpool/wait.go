package taskpool

import (
	"runtime"
	"time"
)

const (
	spinTime  = 50 * time.Microsecond // before parking; about what a wake-up costs
	yieldTime = 12 * time.Microsecond // between a spinning worker's offers of its processor

	worthStealing = 700 * time.Nanosecond
	minPatience   = 100 * time.Nanosecond
	maxPatience   = 8 * time.Microsecond
)

// patience is how long a thief waits between looks at the queues. Each look
// takes a cache line from a queue's owner, and stealing a tiny piece delays the
// owner more than running it would. So patience grows with each steal that was
// not worth it, and ends with the first that was.
type patience time.Duration

func (p *patience) learn(worked time.Duration) {
	if worked >= worthStealing {
		*p = 0
	} else {
		*p = min(2**p+patience(minPatience), patience(maxPatience))
	}
}

// serve is the life of one of the pool's own workers.
func (w *Worker) serve() {
	for p, ok := w.search(); ok; p, ok = w.search() {
		w.workStolen(p)
	}
}

// search spins and sleeps until it has stolen a piece or the pool is closed.
func (w *Worker) search() (piece, bool) {
	pool := w.pool
	w.tidy()
	pool.hunger.Add(1)
	defer pool.hunger.Add(-1)
	pool.crew.Search()
	start := now()
	looked, yielded := start, start
	for t := start; !pool.closed.Load(); t = now() {
		if t-looked < time.Duration(w.patience) {
			continue
		}
		looked = t
		if p, ok := w.steal(nil); ok {
			pool.crew.Found()
			return p, true
		}
		if t-start > spinTime {
			w.counts.parks.Add(1)
			pool.crew.Sleep(w.index - 1)
			start = now()
			yielded = start
		} else if t-yielded > yieldTime && w.unpinned { // a locked thread yields slowly
			runtime.Gosched()
			yielded = t
		}
	}
	return piece{}, false
}

// join returns when s is done, and meanwhile runs pieces within s. Then, even if
// one of those ends the goroutine, it calls leave.
func (w *Worker) join(s *scope, leave func()) {
	returned := false
	defer func() {
		if !returned {
			s.fail(recover())
			w.join(s, leave)
		}
	}()
	for !s.done() {
		if p, ok := w.await(s); ok {
			w.workStolen(p)
		}
	}
	returned = true
	leave()
}

// await spins and sleeps until it has stolen a piece within s or s is done.
func (w *Worker) await(s *scope) (piece, bool) {
	hungry := false
	defer func() {
		if hungry {
			w.pool.hunger.Add(-1)
		}
	}()
	start := now()
	looked := start
	for t := start; !s.done(); t = now() {
		if t-looked < time.Duration(w.patience) {
			continue
		}
		looked = t
		if p, ok := w.steal(s); ok {
			return p, true
		}
		if !hungry && t-start > worthStealing { // most waits end before this
			hungry = true
			w.pool.hunger.Add(1)
		}
		if t-start > spinTime {
			w.park(s)
			start = now()
		}
	}
	return piece{}, false
}

func (w *Worker) park(s *scope) {
	s.waiter.Store(w)
	w.counts.parks.Add(1)
	w.parker.Park(func() bool { return s.done() || w.pool.hasWork(s) })
	s.waiter.Store(nil)
}
