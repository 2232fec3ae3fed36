package taskpool

// join returns when s is done, and meanwhile runs pieces within s. Then, even if
// one of those ends the goroutine, it calls leave.
func (w *Worker) join(s *scope, leave func()) {
	returned := false
	defer func() {
		if !returned {
			w.fail(s, recover())
			w.join(s, leave)
		}
	}()
	for !s.done() {
		if p, ok := w.await(s); ok {
			w.work(p, w.queue.Mark(), 0, new(pace))
		}
	}
	returned = true
	leave()
}

// await spins and sleeps until it has stolen a piece within s or s is done.
func (w *Worker) await(s *scope) (piece, bool) {
	hungry, idle := false, idleSpell{words: w.pool.foreign}
	defer func() {
		if idle.end(); hungry {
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
		if spin.inVain() {
			idle.begin()
			w.pool.ask()
		}
		if spin.elapsed > spinTime {
			idle.begin()
			w.park(s)
			spin = newSpin()
		}
	}
	return piece{}, false
}

func (w *Worker) park(s *scope) {
	s.waiter.Store(w)
	w.counts.parks.Add(1)
	w.parker.Park(func() bool {
		if s.done() || w.pool.hasWork(s) {
			return true
		}
		w.pool.ask()
		return false
	})
	s.waiter.Store(nil)
}
