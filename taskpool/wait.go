package taskpool

import "runtime"

// serve is the life of one of the pool's own workers.
func (w *Worker) serve() {
	for p, ok := w.search(); ok; p, ok = w.search() {
		start := now()
		w.workStolen(p)
		w.patience.learn(now() - start)
	}
}

// search spins and sleeps until it has stolen a piece or the pool is closed.
func (w *Worker) search() (piece, bool) {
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
		if spin.elapsed > spinTime {
			w.counts.parks.Add(1)
			pool.crew.Sleep(w.index - 1)
			spin, yield = newSpin(), yieldTime
		} else if spin.elapsed > yield && w.unpinned { // a locked thread yields slowly
			runtime.Gosched()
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
		if !hungry && spin.elapsed > worthStealing { // most waits end before this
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
