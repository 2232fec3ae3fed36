package taskpool

import "slices"

// Calls share the workers. At the end of a time slice, a worker moves to another
// call if that has at least two helpers fewer than its own. So the counts settle
// within one of each other, and then nobody moves.
//
// A waiter can see only the oldest piece of a queue, so pieces of two calls never
// share one. A worker that moves puts its pieces on a shelf, which is a guest's
// queue. Any thread may steal them there, and the worker comes back for the rest.
// TestALaterCallGetsItsShareOfTheWorkers checks this.

// helpers counts the workers that are serving a call.
func (p *Pool) helpers(call *scope) (n int) {
	for _, w := range p.workers {
		if w.serving.Load() == call {
			n++
		}
	}
	return n
}

// move steals a piece of the call that needs w most, unless w should stay.
func (w *Worker) move() (piece, bool) {
	pool, own := w.pool, w.serving.Load()
	var from *Worker
	var needy *scope
	fewest, candidates := pool.helpers(own)-1, 0
	for seat := range pool.guests.Listed {
		if fewest <= 0 || candidates == maxCandidates {
			break
		}
		if p, _, ok := seat.Value.peek(nil); ok && p.Job.scope.root() != own {
			candidates++
			call := p.Job.scope.root()
			if n := pool.helpers(call); n < fewest {
				from, needy, fewest = seat.Value, call, n
			}
		}
	}
	if from == nil {
		return piece{}, false
	}
	p, ok := from.take(needy)
	if ok {
		w.counts.steals.Add(1)
		w.shelve()
	}
	return p, ok
}

// shelve empties w's queue on to a new shelf, oldest piece first.
func (w *Worker) shelve() {
	w.dropEmptyShelves()
	if !w.hasWork() {
		return
	}
	shelf := w.pool.lease()
	shelf.littered = true
	w.shelves = append(w.shelves, shelf)
	for w.hasWork() {
		if p, ok := w.take(nil); ok {
			shelf.offer(p, p.Hi-p.Lo)
		}
	}
}

// unshelve takes back the piece that w set aside last.
func (w *Worker) unshelve() (piece, bool) {
	for ; len(w.shelves) > 0; w.dropEmptyShelves() {
		if p, ok := w.shelves[len(w.shelves)-1].queue.Pop(0); ok {
			return p, true
		}
	}
	return piece{}, false
}

func (w *Worker) dropEmptyShelves() {
	w.shelves = slices.DeleteFunc(w.shelves, func(shelf *Worker) bool {
		empty := !shelf.hasWork()
		if empty {
			shelf.release()
		}
		return empty
	})
}
