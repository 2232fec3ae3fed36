package taskpool

import "sync/atomic"

// Stats are a pool's counts since it started.
type Stats struct {
	// Tasks counts what went through the scheduler: batches of loops and
	// launches, tasks of groups, and both halves of forks. A nested call that
	// ran in place because enough was queued already is not counted.
	Tasks uint64
	// Steals counts the times that work moved to another goroutine's queue.
	Steals uint64
	// Parks counts the times that a worker or a waiter stopped spinning to sleep.
	Parks uint64
}

// counts are written by the holder of one Worker and read by Stats.
type counts struct {
	unflushed            uint64 // tasks; only the holder reads it
	tasks, steals, parks atomic.Uint64
}

func (c *counts) flush() {
	if c.unflushed != 0 {
		c.tasks.Add(c.unflushed)
		c.unflushed = 0
	}
}

// Stats returns the pool's counts. They include every outermost call that has
// returned.
func (p *Pool) Stats() Stats {
	var s Stats
	add := func(w *Worker) {
		s.Tasks += w.counts.tasks.Load()
		s.Steals += w.counts.steals.Load()
		s.Parks += w.counts.parks.Load()
	}
	for _, w := range p.workers {
		add(w)
	}
	for seat := range p.guests.All {
		add(seat.Value)
	}
	return s
}
