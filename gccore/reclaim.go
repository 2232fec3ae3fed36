package gccore

import (
	"fmt"

	"example.com/weft.git/gccore/internal/pacer"
)

// Collect runs a full collection, in one pause. Under [NoGC] it does nothing.
func (m *Mutator) Collect() error {
	return m.request(func(p *pause) { p.collectAsked(p.heap.pace.Full()) })
}

// Shrink is [Mutator.Collect], and also gives spare memory back to the system at
// once, which otherwise takes much more allocation. It suits a heap that goes idle.
func (m *Mutator) Shrink() error {
	defer m.heap.pool.CollectGoGarbage()
	return m.request(func(p *pause) {
		if p.collectAsked(pacer.Order{Depth: pacer.Full, Shrink: true}); p.heap.pace.Wasteful() {
			p.collectAsked(pacer.Order{Depth: pacer.Compact, Shrink: true})
		}
	})
}

// CollectNursery collects only the young objects, and makes the survivors old. It
// collects all if the plan has no nursery, is doing without one just now, or is long
// overdue to collect the old objects.
func (m *Mutator) CollectNursery() error {
	return m.request(func(p *pause) { p.collectAsked(p.heap.pace.Nursery()) })
}

func (m *Mutator) request(f func(*pause)) error {
	if err := m.usable(); err != nil || !m.heap.plan.Traits().Collects {
		return err
	}
	return m.lead(f)
}

func (p *pause) collectAsked(o pacer.Order) {
	o.Requested = true
	p.collect(o)
}

// lead runs f in a pause of this mutator's own.
func (m *Mutator) lead(f func(*pause)) error {
	for {
		if err := m.usable(); err != nil {
			return err
		}
		if news, led := m.pause(f); led {
			return news.notify()
		}
	}
}

// leadOrFail is lead for a function that can fail.
func (m *Mutator) leadOrFail(f func(*pause) error) (err error) {
	if closed := m.lead(func(p *pause) { err = f(p) }); closed != nil {
		return closed
	}
	return err
}

// obtain repeats try, which needs size bytes, with collections between, until it
// succeeds or nothing more can be done. It calls stopping before each step that may
// collect. The caller owes the news a notify.
func (m *Mutator) obtain(size int, try func() bool, stopping func()) (news, error) {
	h := m.heap
	if err := m.usable(); err != nil { // in a pause's callback, the lock is held
		return news{}, err
	}
	if h.options.Debug.Every > 0 {
		stopping()
		m.stress()
	}
	if h.stopping.Load() {
		stopping()
		m.yield()
	}
	for postponed, wanted := 0, 0; ; {
		if h.awaitsOnDeath() {
			stopping()
			m.reportAndAwaitDeaths(wanted)
		}
		if err := m.usable(); err != nil {
			return news{}, err
		}
		if limit := h.options.Limit; limit > 0 && size >= limit {
			return news{}, fmt.Errorf("%w: %d bytes are more than the limit of %d allows", ErrOutOfMemory, size, limit)
		}
		if try() {
			return news{}, nil
		}
		stopping()
		// Trying again inside the pause keeps others from taking the room. But dead values that
		// wait for OnDeath, which cannot run there, have to leave it first.
		var err error
		postpone := false
		told, led := m.pause(func(p *pause) {
			err = p.reclaim(size, func() bool {
				postpone = postponed < maxPostponed && h.awaitsOnDeath() && size <= h.pool.Usage().Spare
				return postpone || h.pool.InDyingRoom(try)
			})
		})
		if postpone {
			postponed, wanted = postponed+1, size
			if err := told.notify(); err != nil {
				return news{}, err
			}
		} else if led {
			return told, err
		}
	}
}

// maxPostponed keeps other mutators from starving one whose collections always leave deaths to report.
// It then takes their room, and waits for them before it returns.
const maxPostponed = 4

// reclaim collects ever harder until try succeeds. The pacer says what comes next.
func (p *pause) reclaim(size int, try func() bool) error {
	h := p.heap
	p.wanted = size
	credit, enough := h.pace.Credit(), true
	for order, more := h.pace.Next, h.pace.Collects; more; order, more = h.pace.Escalate(order) {
		p.collect(order)
		if enough = h.pace.Enough(); enough && try() {
			return nil
		}
	}
	if h.pace = h.pace.Refund(credit, size).Failed(); h.pace.Stuck() {
		h.pool.Hasten()
	}
	if !enough {
		return fmt.Errorf("%w: so little is left under the limit of %d that the heap would do nothing but collect", ErrOutOfMemory, h.options.Limit)
	}
	return h.noRoom(size)
}

// noRoom returns the error for the last loan that failed.
func (h *Heap) noRoom(size int) error {
	if refusal := h.pool.Refusal(); refusal != nil {
		return fmt.Errorf("%w: the system refused %d more bytes: %w", ErrOutOfMemory, size, refusal)
	}
	if size == 0 {
		return fmt.Errorf("%w: the limit of %d is used up", ErrOutOfMemory, h.options.Limit)
	}
	return fmt.Errorf("%w: no room for %d more bytes under the limit of %d", ErrOutOfMemory, size, h.options.Limit)
}
