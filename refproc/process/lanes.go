package process

import (
	"sync"
	"sync/atomic"
)

// lanes gives each thread, which names itself by a small number, a T of its own to
// write to between collections. A collection empties them all. Stopping the world
// orders the two, so neither takes a lock.
type lanes[T any] struct {
	growing sync.Mutex
	list    atomic.Pointer[[]*padded[T]]
}

type padded[T any] struct {
	own T
	_   [64]byte // keeps lanes out of each other's cache lines
}

func (l *lanes[T]) all() []*padded[T] {
	if list := l.list.Load(); list != nil {
		return *list
	}
	return nil
}

// of takes its slow path as a parameter, which keeps it within the inliner's budget.
func (l *lanes[T]) of(thread int, add func(*lanes[T], int) *T) *T {
	if list := l.all(); thread < len(list) {
		return &list[thread].own
	}
	return add(l, thread)
}

func (l *lanes[T]) add(thread int) *T {
	l.growing.Lock()
	defer l.growing.Unlock()
	list := l.all()
	for len(list) <= thread {
		list = append(list, new(padded[T]))
	}
	l.list.Store(&list)
	return &list[thread].own
}

func (l *lanes[T]) reset() { l.list.Store(nil) }
