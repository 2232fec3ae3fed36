package gccore

import "fmt"

// MinLimit is the smallest limit that a heap can have.
const MinLimit = 256 << 10

func checkLimit(bytes int) error {
	if bytes != 0 && bytes < MinLimit {
		return fmt.Errorf("gccore: a limit of %d bytes is too small: the least is %d KiB, and 0 means none", bytes, MinLimit>>10)
	}
	return nil
}

// SetLimit changes the heap's [Options.Limit]. If the heap is over the new one, it does all
// that it would to fit an allocation. If that is not enough, it returns [ErrOutOfMemory] and
// the old limit stays. It may collect.
func (m *Mutator) SetLimit(bytes int) error {
	if err := checkLimit(bytes); err != nil {
		return err
	}
	return m.leadOrFail(func(p *pause) error {
		h, old := p.heap, p.heap.options.Limit
		needed := func() int {
			u := h.pool.Usage()
			return u.Used + u.Charged + u.CopyReserve
		}
		fits := func() bool { return bytes == 0 || needed() <= bytes }
		// The pool keeps its limit until the heap fits, or it would have no room to compact in.
		if h.aimAt(bytes); !fits() && p.reclaim(0, fits) != nil {
			h.aimAt(old)
			return fmt.Errorf("%w: a limit of %d is too little for a heap that takes %d bytes", ErrOutOfMemory, bytes, needed())
		}
		h.pool.SetLimit(bytes)
		return nil
	})
}

func (h *Heap) aimAt(limit int) { h.options.Limit, h.pace = limit, h.pace.Under(limit) }
