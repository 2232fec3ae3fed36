// Package idle puts workers to sleep without losing a wake-up.
//
// A worker is busy, searching or asleep. A publisher wakes nobody while some
// worker is searching, so a worker that stops searching, to sleep or to work,
// must look once more:
//
//	publisher                        searcher
//	make the work visible            count itself asleep, if it means to sleep
//	load asleep and searching        count itself out of searching
//	wake one if none is searching    look for work again
//
// Each side stores before it loads, so at least one sees the other. A searcher
// that sees work stays awake or, if it has work already, wakes others.
//
// Package explore checks this code over its interleavings.
package idle

import "sync/atomic"

// A Parker blocks one goroutine until another has something for it.
type Parker struct {
	parked atomic.Bool // whoever clears it decides how the sleeper goes on
	sema   semaphore
}

// NewParker returns a Parker that is not parked.
func NewParker() *Parker { return &Parker{sema: newSemaphore()} }

// Park blocks until Unpark, unless ready reports true. Whoever makes ready true
// must call Unpark afterwards. Park reports whether it blocked.
func (p *Parker) Park(ready func() bool) bool {
	p.parked.Store(true)
	if ready() && p.claim() {
		return false
	}
	p.sema.acquire()
	return true
}

// Unpark wakes the goroutine in Park, and reports whether there was one.
func (p *Parker) Unpark() bool {
	claimed := p.claim()
	if claimed {
		p.sema.release()
	}
	return claimed
}

func (p *Parker) claim() bool { return p.parked.Load() && p.parked.CompareAndSwap(true, false) }

// A Tracker knows which workers of a pool are searching and which are asleep.
// They all start busy.
type Tracker struct {
	parkers []*Parker
	hasWork func() bool

	// Every publisher reads asleep, which seldom changes. It must not share a
	// cache line with searching, which changes at each steal.
	asleep    atomic.Int32
	_         [128]byte
	searching atomic.Int32
	_         [128]byte
}

// NewTracker returns a tracker of workers numbered from zero. HasWork must report
// whether there is anything that a worker should be awake for.
func NewTracker(workers int, hasWork func() bool) *Tracker {
	c := &Tracker{parkers: make([]*Parker, workers), hasWork: hasWork}
	for i := range c.parkers {
		c.parkers[i] = NewParker()
	}
	return c
}

// Notify sees to it that some worker will find the work just made visible. It
// reports whether that took a wake-up.
func (c *Tracker) Notify() bool {
	return c.asleep.Load() > 0 && c.searching.Load() == 0 && c.Wake(1)
}

// Search moves a busy worker to searching.
func (c *Tracker) Search() { c.searching.Add(1) }

// Found moves a searching worker to busy, whether or not it has work. If work is left
// it wakes two more, so that a large pool gets up in logarithmic time, and reports
// that it did.
func (c *Tracker) Found() bool {
	c.searching.Add(-1)
	return c.asleep.Load() > 0 && c.hasWork() && c.Wake(2)
}

// Sleep parks a searching worker unless there is work. Either way the worker is
// searching afterwards. Sleep calls ask once its last look has found nothing.
func (c *Tracker) Sleep(worker int, ask func()) {
	blocked := c.parkers[worker].Park(func() bool {
		c.asleep.Add(1)
		c.searching.Add(-1)
		if c.hasWork() {
			return true
		}
		ask()
		return false
	})
	if !blocked {
		c.rise()
	}
}

// Wake moves up to n workers from asleep to searching, and reports whether it
// found any.
func (c *Tracker) Wake(n int) bool {
	woken := 0
	for _, p := range c.parkers {
		if p.claim() {
			c.rise() // now, so that the next publisher does not wake another
			p.sema.release()
			if woken++; woken == n {
				break
			}
		}
	}
	return woken > 0
}

func (c *Tracker) rise() {
	c.searching.Add(1)
	c.asleep.Add(-1)
}
