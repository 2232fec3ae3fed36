package taskpool

import "example.com/weft.git/taskpool/internal/deque"

// maxCandidates is how many guests with work a thief compares.
const maxCandidates = 8

// peek returns the oldest piece in w's queue, if it is within the scope. The
// answer holds if Take then succeeds: the piece was queued all along, so its
// scope and their ancestors were not reused.
func (w *Worker) peek(within *scope) (piece, deque.Ticket, bool) {
	p, ticket, ok := w.queue.Peek()
	return p, ticket, ok && p.Job.scope.within(within)
}

// take steals the oldest piece in w's queue, if it is within the scope.
func (w *Worker) take(within *scope) (piece, bool) {
	p, ticket, ok := w.peek(within)
	return p, ok && w.queue.Take(ticket)
}

// find looks for a piece within the scope, first among the victims and then
// among the guests. Of those it prefers the least nested, whose work is largest.
func (p *Pool) find(victims []*Worker, within *scope) (from *Worker, found piece, ticket deque.Ticket) {
	for _, v := range victims {
		if found, ticket, ok := v.peek(within); ok {
			return v, found, ticket
		}
	}
	candidates, empty := 0, 0
	for seat := range p.guests.Listed {
		v := seat.Value
		if oldest, t, ok := v.peek(within); ok {
			if from == nil || v.depth.Load() < from.depth.Load() {
				from, found, ticket = v, oldest, t
			}
			if candidates++; candidates == maxCandidates || from.depth.Load() == 0 {
				break
			}
		} else if within != nil && within.done() {
			break // the list may be long, and the waiter needs no work now
		} else if !v.hasWork() {
			// A few empty guests stay listed: they are the ones in steady use.
			if empty++; empty > 2*p.width() {
				seat.Strike((*Worker).hasWork, (*Worker).announceAgain)
			}
		}
	}
	return from, found, ticket
}

func (w *Worker) hasWork() bool { return w.queue.Len() > 0 }

// announceAgain makes up for any search that missed w's queue while it was unlisted.
func (w *Worker) announceAgain() {
	if oldest, _, ok := w.peek(nil); ok {
		w.pool.announce(oldest.Job.scope)
	}
}

// hasWork reports whether any piece within the scope can be stolen.
func (p *Pool) hasWork(within *scope) bool {
	from, _, _ := p.find(p.workers, within)
	return from != nil
}

// steal takes a piece within the scope from another queue.
func (w *Worker) steal(within *scope) (piece, bool) {
	from, p, ticket := w.pool.find(w.victims, within)
	if from == nil {
		return p, false
	}
	if w.watch = w.pool.watch(); !from.queue.Take(ticket) {
		w.patience.learn(0)
		return piece{}, false // or a thief that now sleeps would keep the job alive
	}
	w.counts.steals.Add(1)
	return p, true
}
