package gccore

import (
	"cmp"
	"fmt"
)

// Charge counts bytes of Go-side memory against the heap's limit and its pace of
// collection, until [Heap.Uncharge]. Call it before taking the memory. It may
// collect.
func (m *Mutator) Charge(bytes int) error {
	if bytes < 0 {
		return fmt.Errorf("gccore: cannot charge %d bytes; use Uncharge", bytes)
	}
	news, err := m.obtain(bytes, func() bool { return m.heap.pool.TryCharge(bytes) }, func() {})
	if err != nil {
		bytes = 0
	}
	return cmp.Or(m.heap.chargedUnlessFails(bytes, news.notify), err)
}

// chargedUnlessFails runs f, and takes a charge back if f fails or panics. The caller
// would not know of the charge then.
func (h *Heap) chargedUnlessFails(bytes int, f func() error) error {
	defer func() {
		if bytes > 0 {
			h.pool.Reserve(-bytes)
		}
	}()
	err := f()
	if err == nil {
		bytes = 0
	}
	return err
}

// Overdraw is [Mutator.Charge] for a little memory that is needed where no
// collection can start. If that passes the limit, the next allocation that needs a new
// block collects or fails.
func (h *Heap) Overdraw(bytes int) { h.pool.Reserve(max(bytes, 0)) }

// Uncharge gives back bytes that were charged. It takes no part in stopping the
// world, so a hook may call it.
func (h *Heap) Uncharge(bytes int) { h.pool.Uncharge(max(bytes, 0)) }

// admit charges for a handle, in a call that cannot collect.
func (h *Heap) admit(what string, bytes int) error {
	if !h.pool.Admit(bytes) {
		return fmt.Errorf("%w: no room for another %s under the limit of %d bytes; a collection may make some", ErrOutOfMemory, what, h.options.Limit)
	}
	return nil
}

// hookMemory keeps the heap reachable for as long as a hook can use its arrays.
type hookMemory struct{ heap *Heap }

func (m hookMemory) Resize(old []byte, size int) []byte { return m.heap.pool.Resize(old, size) }

func (m hookMemory) Reserve(bytes int) bool { return m.heap.pool.Reserve(bytes) }
