package gccore

import (
	"fmt"
	"math"

	"example.com/weft.git/gccore/internal/plan"
)

// Collect runs a full collection. Under [NoGC] it does nothing.
func (m *Mutator) Collect() error { return m.request(request{depth: plan.Full}) }

// Shrink is [Mutator.Collect], and also gives spare memory back to the system at
// once, which otherwise takes several collections. It suits a heap that goes idle.
func (m *Mutator) Shrink() error { return m.request(request{depth: plan.Full, shrink: true}) }

// CollectNursery collects only the young objects. It collects all if the plan has
// no nursery, or has already settled on a full collection.
func (m *Mutator) CollectNursery() error { return m.request(request{depth: plan.Nursery}) }

func (m *Mutator) request(r request) error {
	if !m.heap.plan.Collects() {
		return m.usable()
	}
	r.requested = true
	return m.lead(func(p *pause) { p.collect(r) })
}

// lead runs f in a pause of this mutator's own.
func (m *Mutator) lead(f func(*pause)) error {
	for {
		if err := m.usable(); err != nil {
			return err
		}
		if p, led := m.pause(f); led {
			p.notify()
			return nil
		}
	}
}

// obtain repeats try, which needs size bytes, with collections between, until it
// succeeds or nothing more can be done. The caller owes the pause a notify.
func (m *Mutator) obtain(size int, try func() bool) (pause, error) {
	h := m.heap
	m.Safepoint()
	for {
		if err := m.usable(); err != nil {
			return pause{}, err
		}
		if limit := h.options.Limit; limit > 0 && size >= limit {
			return pause{}, fmt.Errorf("%w: %d bytes are more than the limit of %d allows", ErrOutOfMemory, size, limit)
		}
		m.account()
		if try() {
			return pause{}, nil
		}
		// Trying again inside the pause keeps others from taking the room.
		var ok bool
		p, led := m.pause(func(p *pause) { ok = h.plan.Collects() && p.reclaim(size, try) })
		switch {
		case ok:
			return p, nil
		case led && h.options.Limit == 0:
			return p, fmt.Errorf("%w: the system refused %d more bytes", ErrOutOfMemory, size)
		case led:
			return p, fmt.Errorf("%w: no room for %d more bytes under the limit of %d", ErrOutOfMemory, size, h.options.Limit)
		}
	}
}

// reclaim collects ever harder until try succeeds: as the plan sees fit, in full,
// defragmenting, and then all that again as the last resort.
func (p *pause) reclaim(size int, try func() bool) bool {
	p.wanted = size
	if p.heap.plan.Due() == plan.Nursery {
		if p.collect(request{depth: plan.Nursery}); try() {
			return true
		}
	}
	return p.reclaimFully(try, false) || p.squeeze(try) || p.reclaimFully(try, true)
}

// squeeze lets a hook give up part of what it keeps, now that it can see how full
// the heap is, so that the last resort need not take all.
func (p *pause) squeeze(try func() bool) bool {
	const rounds = 4
	h := p.heap
	for round, before := 0, math.MaxInt; h.hook != nil && round < rounds && h.plan.Used() < before; round++ {
		if before = h.plan.Used(); p.reclaimFully(try, false) {
			return true
		}
	}
	return false
}

func (p *pause) reclaimFully(try func() bool, lastResort bool) bool {
	h := p.heap
	p.collect(request{depth: plan.Full, lastResort: lastResort})
	// Each round copies into what the one before freed. The first may free nothing
	// and only learn which blocks are emptiest. A cramped heap goes on even if the
	// request fits, or it would soon be back.
	for round := 0; h.plan.WorthDefragmenting(); round++ {
		if !h.plan.Cramped() && try() {
			return true
		}
		before := h.pool.Usage().Used
		if p.collect(request{depth: plan.Defrag, lastResort: lastResort}); round > 0 && h.pool.Usage().Used >= before {
			break
		}
	}
	return try()
}
