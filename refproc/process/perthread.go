package process

import (
	"sync"
	"sync/atomic"
)

// perThread gives each thread, which names itself by a small number, a T of its own to
// write to between collections. A collection empties them all. Stopping the world
// orders the two, so neither takes a lock.
type perThread[T any] struct {
	growing sync.Mutex
	list    atomic.Pointer[[]*padded[T]]
}

type padded[T any] struct {
	own T
	_   [64]byte // keeps the threads out of each other's cache lines
}

func (l *perThread[T]) all() []*padded[T] {
	if list := l.list.Load(); list != nil {
		return *list
	}
	return nil
}

// of takes its slow path as a parameter, which keeps it within the inliner's budget.
func (l *perThread[T]) of(thread int, add func(*perThread[T], int) *T) *T {
	if list := l.all(); thread < len(list) {
		return &list[thread].own
	}
	return add(l, thread)
}

func (l *perThread[T]) add(thread int) *T {
	l.growing.Lock()
	defer l.growing.Unlock()
	list := l.all()
	for len(list) <= thread {
		list = append(list, new(padded[T]))
	}
	l.list.Store(&list)
	return &list[thread].own
}

func (l *perThread[T]) reset() { l.list.Store(nil) }
