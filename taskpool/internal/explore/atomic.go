package explore

import (
	"cmp"
	"hash/maphash"
	"reflect"
)

// A cell is one word of shared memory.
type cell[T comparable] struct {
	value T
	// Addresses differ between replays. So a cell is named by when set-up first
	// used it, or else by the history of the thread that first wrote it; and a
	// pointer is known by the history of the thread that stored it.
	name, writer uint64

	buffer   T // what bufferOf sees until its store is complete
	bufferOf *thread
}

func (c *cell[T]) content() uint64 {
	if reflect.TypeFor[T]().Kind() == reflect.Pointer {
		return c.writer
	}
	return maphash.Comparable(seed, c.value)
}

// read takes one step of the running thread, once enabled allows.
func (c *cell[T]) read(enabled func() bool) T {
	if t := running; t != nil {
		t.enabled = enabled
		t.turn()
		t.enabled = nil
		t.history = mix(t.history, c.content())
	} else if c.name == 0 {
		named++
		c.name = named
	}
	return c.value
}

// write is the rest of the step that read began.
func (c *cell[T]) write(v T) {
	if running == nil {
		c.value = v
		return
	}
	c.name = cmp.Or(c.name, running.history)
	memory ^= mix(c.name, c.content())
	c.value, c.writer = v, running.history
	memory ^= mix(c.name, c.content())
}

// update changes the cell in one step, which a buffered store must precede.
func (c *cell[T]) update(enabled func() bool, f func(T) T) T {
	running.fence()
	old := c.read(enabled)
	if v := f(old); v != old {
		c.write(v)
	}
	return old
}

// Load is as in sync/atomic.
func (c *cell[T]) Load() T {
	v := c.read(nil)
	if running != nil && c.bufferOf == running {
		return c.buffer
	}
	return v
}

// Store is as in sync/atomic.
func (c *cell[T]) Store(v T) { c.update(nil, func(T) T { return v }) }

// StoreWithoutFence is a plain store on x86: other threads may not see it until
// this one next writes, so its later loads overtake it.
func (c *cell[T]) StoreWithoutFence(v T) {
	if running == nil {
		c.value = v
		return
	}
	running.fence()
	c.buffer, c.bufferOf = v, running
	running.buffered = func() {
		c.Store(v)
		c.bufferOf = nil
	}
}

// CompareAndSwap is as in sync/atomic.
func (c *cell[T]) CompareAndSwap(old, v T) bool {
	return old == c.update(nil, func(found T) T {
		if found == old {
			return v
		}
		return found
	})
}

type integer[T int32 | int64 | uint32 | uint64] struct{ cell[T] }

// Add is as in sync/atomic.
func (c *integer[T]) Add(n T) T { return c.update(nil, func(v T) T { return v + n }) + n }

// And is as in sync/atomic.
func (c *integer[T]) And(mask T) T { return c.update(nil, func(v T) T { return v & mask }) }

// Or is as in sync/atomic.
func (c *integer[T]) Or(mask T) T { return c.update(nil, func(v T) T { return v | mask }) }

type (
	// Bool stands in for atomic.Bool.
	Bool = cell[bool]
	// Int32 stands in for atomic.Int32.
	Int32 = integer[int32]
	// Int64 stands in for atomic.Int64.
	Int64 = integer[int64]
	// Uint32 stands in for atomic.Uint32.
	Uint32 = integer[uint32]
	// Uint64 stands in for atomic.Uint64.
	Uint64 = integer[uint64]
	// Pointer stands in for atomic.Pointer.
	Pointer[T any] = cell[*T]
)

// A Semaphore blocks threads in a way that the search can see.
type Semaphore struct{ permits cell[int] }

// NewSemaphore returns a semaphore with no permits.
func NewSemaphore() *Semaphore {
	s := new(Semaphore)
	s.permits.Store(0)
	return s
}

// Acquire blocks until there is a permit, and takes it.
func (s *Semaphore) Acquire() {
	s.permits.update(func() bool { return s.permits.value > 0 }, func(n int) int { return n - 1 })
}

// Release adds a permit.
func (s *Semaphore) Release() { s.permits.update(nil, func(n int) int { return n + 1 }) }
