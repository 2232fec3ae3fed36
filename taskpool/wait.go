package taskpool

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// serve is the life of one of the pool's own workers.
func (w *Worker) serve() {
	var sample [1]metrics.Sample
	for budget := spinTime; ; {
		p, ok := w.search(budget)
		if !ok {
			return
		}
		start := now()
		w.workStolen(p)
		end := now()
		w.patience.learn(end - start)
		if budget = spinTime; w.pool.census.crowded(end, &sample) {
			budget = 0
		}
	}
}

// yield offers the processor to the goroutines queued on it, unless the thread is
// locked and would be slow to get it back.
func (w *Worker) yield() {
	if w.unpinned {
		runtime.Gosched()
	}
}

// search spins and sleeps until it has stolen a piece or the pool is closed.
// The budget is for its first spin.
func (w *Worker) search(budget time.Duration) (piece, bool) {
	pool := w.pool
	w.tidy()
	pool.hunger.Add(1)
	defer pool.hunger.Add(-1)
	pool.crew.Search()
	for spin, yield := newSpin(), yieldTime; !pool.closed.Load(); {
		if spin.turn(); spin.elapsed < spin.looked+w.patience.Duration {
			continue
		}
		spin.looked = spin.elapsed
		if p, ok := w.steal(nil); ok {
			if pool.crew.Found() {
				hurry()
			}
			return p, true
		}
		if spin.elapsed > budget {
			w.counts.parks.Add(1)
			pool.crew.Sleep(w.index - 1)
			spin, yield, budget = newSpin(), yieldTime, spinTime
		} else if spin.elapsed > yield {
			w.yield()
			yield += yieldTime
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
	for spin := newSpin(); !s.done(); {
		spin.turn()
		if p, ok := w.steal(s); ok {
			return p, true
		}
		if !hungry && spin.elapsed > shortWait {
			hungry = true
			w.pool.hunger.Add(1)
		}
		if spin.elapsed > spinTime {
			w.park(s)
			spin = newSpin()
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
