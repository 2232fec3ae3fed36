package taskpool

import "runtime"

// Go moves GOMAXPROCS with a container's quota, and tells nobody. So the default
// pool has a worker for each CPU, and reads GOMAXPROCS whenever a thread yields or
// a worker wakes. Workers beyond it wait in reserve, where they count as busy and
// no task wakes them. TestAnElasticPoolFollowsGOMAXPROCS checks this.

// width returns how many threads can work on one call now.
func (p *Pool) width() int { return int(p.active.Load()) + 1 }

// resize fits an elastic pool to GOMAXPROCS, which it returns.
func (p *Pool) resize() (procs int) {
	procs = runtime.GOMAXPROCS(0)
	if active := int32(min(max(procs-1, 1), len(p.workers))); p.elastic && active != p.active.Load() {
		p.active.Store(active)
		p.wakeReserves()
	}
	return procs
}

// wakeReserves has each worker in reserve check again whether it is needed.
func (p *Pool) wakeReserves() {
	for _, w := range p.workers {
		w.parker.Unpark()
	}
}

func (w *Worker) surplus() bool { return w.index >= w.pool.width() }

// waitInReserve returns once the pool needs w or is closed.
func (w *Worker) waitInReserve() {
	needed := func() bool { return !w.surplus() || w.pool.closed.Load() }
	for !needed() {
		w.serving.Store(nil)
		w.parker.Park(needed)
	}
}
