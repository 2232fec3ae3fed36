package gccore

import (
	"fmt"
	"unsafe"

	"example.com/weft.git/gccore/internal/block"
)

// Charge counts bytes of Go-side memory against the heap's limit and its pace of
// collection, until [Heap.Uncharge]. Call it before taking the memory. It may
// collect.
func (m *Mutator) Charge(bytes int) error {
	if bytes < 0 {
		return fmt.Errorf("gccore: cannot charge %d bytes; use Uncharge", bytes)
	}
	if m.heap.options.Debug.Every > 0 {
		m.stress()
	}
	p, err := m.obtain(bytes, func() bool { return m.heap.pool.TryCharge(bytes) })
	p.notify()
	return err
}

// Overdraw is [Mutator.Charge] for a little memory that is needed where no
// collection can start. The next allocation collects or fails if it has to.
func (h *Heap) Overdraw(bytes int) { h.pool.Charge(max(bytes, 0)) }

// Uncharge gives back bytes that were charged. It takes no part in stopping the
// world, so a hook may call it.
func (h *Heap) Uncharge(bytes int) { h.pool.Charge(-max(bytes, 0)) }

// A meter charges for tables that grow where no collection can start. Growth
// spends the allowance, so the next allocation collects or fails if it has to.
type meter struct{ charged int }

func (t *meter) set(pool *block.Pool, bytes int) {
	if bytes != t.charged {
		pool.Charge(bytes - t.charged)
		t.charged = bytes
	}
}

func sizeOf[T any](s []T) int { return cap(s) * int(unsafe.Sizeof(s[0])) }

func (m *Mutator) account() {
	m.meter.set(m.heap.pool, sizeOf(m.locals)+sizeOf(m.tags)+m.journal.size())
}

func (h *Heap) account() {
	const pinSize = 32 // an entry of a map, at its usual load
	h.meter.set(h.pool, h.journal.size()+h.globals.size()+len(h.pins)*pinSize+
		sizeOf(h.immortals.items)+sizeOf(h.pinners.items))
}

// admitHandle refuses a handle if no collection could make room for it.
func (h *Heap) admitHandle() error {
	if limit := h.options.Limit; limit > 0 && h.meter.charged >= limit {
		return fmt.Errorf("%w: no room for another handle under the limit of %d bytes", ErrOutOfMemory, limit)
	}
	return nil
}
