package taskpool

import "runtime"

// serve is the life of one of the pool's own workers.
func (w *Worker) serve() {
	w.exit = nil // of the goroutine that this one replaces
	w.labels = newProfileLabels(w)
	w.labels.reset()
	for yield := true; ; {
		p, ok := w.next(yield)
		if !ok {
			return
		}
		if call := p.Job.scope.root(); w.serving.Load() != call {
			w.serving.Store(call)
		}
		yield = !p.Job.foreign
		w.labels.adopt(p.Job.body)
		start, left := now(), w.slice.left
		w.pace.start = start
		w.slice.resume(start)
		w.work(p, 0, 0, &w.pace)
		took := now() - start
		w.patience.learn(took)
		w.slice.left = min(w.slice.left, left-took) // in case the batches were not timed
	}
}

// next returns the piece to run next, or false once the pool is closed.
func (w *Worker) next(yield bool) (piece, bool) {
	if w.slice.over() {
		w.endSlice(yield)
		w.crowded = w.othersWait()
		if w.surplus() {
			w.shelve()
			w.waitInReserve()
		} else if p, ok := w.move(); ok {
			w.pace = pace{}
			return p, true
		}
	}
	if p, ok := w.pop(0); ok {
		return p, true
	}
	w.pace = pace{} // which held only for the pieces that w had queued
	if p, ok := w.unshelve(); ok {
		return p, true
	}
	for w.tidy(); !w.pool.closed.Load(); {
		w.waitInReserve()
		if p, ok := w.search(); ok {
			return p, true
		}
	}
	return piece{}, false
}

// search spins and sleeps until it has stolen a piece, or the pool is closed or
// has no more need of w.
func (w *Worker) search() (p piece, found bool) {
	pool := w.pool
	pool.hunger.Add(1)
	pool.idlers.Search()
	idle := idleSpell{words: pool.foreign}
	for spin := newSpin(); !pool.closed.Load() && !w.surplus(); {
		if spin.turn(); spin.elapsed < spin.looked+w.patience.Duration {
			continue
		}
		spin.looked = spin.elapsed
		if p, found = w.steal(nil); found {
			break
		}
		if spin.elapsed > spinTime || w.crowded {
			idle.begin()
			w.sleep()
			spin = newSpin()
		} else if spin.inVain() {
			idle.begin()
			if pool.ask(); !w.pinned {
				runtime.Gosched()
			}
		}
	}
	if pool.idlers.Found() {
		hurry()
	}
	pool.hunger.Add(-1)
	idle.end()
	return p, found
}

func (w *Worker) sleep() {
	w.crowded = false
	w.serving.Store(nil)
	w.counts.parks.Add(1)
	w.pool.idlers.Sleep(w.index-1, w.pool.ask)
	w.pool.resize()
	w.slice.left = max(w.slice.left, minSlice)
}
