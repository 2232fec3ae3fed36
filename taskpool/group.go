package taskpool

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A Group runs any number of tasks, which may add more. The first error stops
// it: tasks that have not started are skipped. The zero Group runs on the default
// pool and has no context. A Group must not be copied, and must be waited for.
// One that an error or its context has stopped stays stopped, as does one from
// [NewGroup] after Wait.
type Group struct {
	pool    *Pool   // nil for the default
	opener  *Worker // that of the task that is to wait, or nil
	limit   int64   // on the backlog, or zero
	outcome outcome
	inboxes [inboxChains]atomic.Pointer[inbox]
	waiting sync.Mutex // queues up callers of Wait
	scope   scope
	backlog atomic.Int64 // tasks that have not started; counted only under a limit
	inPlace atomic.Int32 // tasks that Go is running
}

// maxNested bounds the tasks that a group runs in place at once. Each holds a guest
// and a kilobyte of stack, so a long chain of tasks would otherwise overflow the stack.
const maxNested = 4096

// NewGroup returns a group, and a context derived from ctx that is cancelled when
// a task fails or Wait returns. If on is a [*Worker], its task must call Wait.
func NewGroup(ctx context.Context, on Runner) (*Group, context.Context) {
	pool, w := locate(on)
	g := &Group{pool: pool, opener: w}
	if w != nil {
		g.scope.open(w.stolen)
	}
	g.outcome.derive(ctx)
	return g, g.outcome.ctx
}

// LimitBacklog keeps at most n tasks queued. Beyond that, Go runs its task before it
// returns. That slows the producer down and cannot deadlock when tasks add tasks, but
// the caller of Go must hold no lock that the task takes. LimitBacklog panics
// unless n is positive, or if Go has been called since the last Wait.
//
// While 4096 tasks are running in that way, as in a deep search of a graph, Go queues
// beyond the limit: a queued task takes far less memory than a nested one.
func (g *Group) LimitBacklog(n int) {
	if n < 1 {
		panic(fmt.Sprintf("taskpool: cannot limit a group's backlog to %d tasks; the limit must be at least 1", n))
	}
	for in := range g.allInboxes {
		if in.guest.Load() != nil {
			panic("taskpool: LimitBacklog was called after Go; set the limit before the group has tasks")
		}
	}
	g.limit = int64(n)
}

// Go queues a task. Unless the backlog is at its limit, it never blocks and never
// runs the task in place. Any goroutine may call it before Wait, and the group's
// tasks at any time. It panics if task is nil.
func (g *Group) Go(task func(*Worker) error) {
	if task == nil {
		panic("taskpool: Go was given a nil task")
	}
	if g.limit > 0 && g.backlog.Add(1) > g.limit && g.inPlace.Load() < maxNested {
		g.runInPlace(task)
	} else {
		g.enqueue(task)
	}
}

// runInPlace runs a task as a worker would, so that its error or panic goes to Wait.
func (g *Group) runInPlace(task func(*Worker) error) {
	g.inPlace.Add(1)
	defer g.inPlace.Add(-1)
	w := g.pool.home().lease()
	defer w.release()
	w.slice.resume(now())
	s := newSegment(g, []func(*Worker) error{task})
	s.filled.Store(1)
	g.scope.add(1)
	w.work(piece{Job: &s.job, Hi: 1}, w.queue.Mark(), 0, new(pace))
}

// Wait works on the group's tasks until all are done or skipped. It returns the
// first error, or the cause of the context if that kept a task from starting.
//
// As with a sync.WaitGroup, a task that calls Wait on its own group waits for itself,
// and never returns. To wait for its subtasks, a task gives them a group of their own.
func (g *Group) Wait() error {
	g.waiting.Lock()
	defer g.waiting.Unlock()
	g.drain()
	return g.outcome.err()
}

func (g *Group) drain() {
	w := g.pool.home().lease()
	if g.opener != nil {
		w.inherit(g.opener.index, nil, 0)
	}
	defer w.join(&g.scope, func() { g.finish(w) })
	w.slice.resume(now())
	// The join would find these too, but by a search of every queue in the pool.
	for in := range g.allInboxes {
		for p, ok := in.take(&g.scope); ok; p, ok = in.take(&g.scope) {
			w.work(p, w.queue.Mark(), 0, new(pace))
		}
	}
}

// finish gives back the guests of a group that is done, and raises its panic.
func (g *Group) finish(waiter *Worker) {
	exiting := waiter.exit != nil
	waiter.release()
	for in := range g.allInboxes {
		in.close()
	}
	if g.outcome.cancel != nil {
		g.outcome.cancel(nil)
	}
	raise(g.scope.takeFailure(), exiting, g.opener)
}
