package taskpool

import (
	"iter"
	"sync/atomic"
)

// A Scratch holds a value for each [Worker] that asks for one, such as a buffer
// or a partial result. The zero Scratch is ready to use. It takes no lock, and
// calls on any number of goroutines and pools may share it.
//
// Each caller that is at work at the same time has a Worker of its own, and a value
// lasts as long as the Scratch. For large buffers that a server keeps, use a sync.Pool.
type Scratch[T any] struct {
	buckets [64]atomic.Pointer[scratchEntry[T]]
}

type scratchEntry[T any] struct {
	owner *Worker
	next  *scratchEntry[T]
	_     [cacheLine]byte // other workers read the fields above
	value T
	_     [cacheLine]byte
}

// Get returns the value of the task's worker, which starts as zero. No other
// goroutine uses it while the task runs, but the tasks of a nested call that is
// given w may. Get panics if w is nil; [Run] provides a worker.
func (s *Scratch[T]) Get(w *Worker) *T {
	if w == nil {
		panic("taskpool: Scratch.Get needs a task's Worker, not nil; start the work with Run")
	}
	bucket := &s.buckets[w.id%uint32(len(s.buckets))]
	for e := bucket.Load(); e != nil; e = e.next {
		if e.owner == w {
			return &e.value
		}
	}
	e := &scratchEntry[T]{owner: w, next: bucket.Load()}
	for !bucket.CompareAndSwap(e.next, e) {
		e.next = bucket.Load()
	}
	return &e.value
}

// All yields every value, in no fixed order. Use it after the tasks are done.
func (s *Scratch[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range s.buckets {
			for e := s.buckets[i].Load(); e != nil; e = e.next {
				if !yield(&e.value) {
					return
				}
			}
		}
	}
}
