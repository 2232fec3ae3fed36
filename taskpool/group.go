package taskpool

import (
	"context"
	"sync"
	"sync/atomic"
)

// A Group runs any number of tasks, which may add more. The first error stops
// it: tasks that have not started are skipped. The zero Group runs on the default
// pool and has no context. A Group must not be copied, and must be waited for.
type Group struct {
	pool    *Pool // nil for the default
	index   int   // the ThreadIndex of whoever waits
	outcome outcome
	inboxes [inboxChains]atomic.Pointer[inbox]
	waiting sync.Mutex // queues up callers of Wait
	scope   scope
}

// NewGroup returns a group, and a context derived from ctx that is cancelled when
// a task fails or Wait returns. If on is a [*Worker], its task must call Wait.
func NewGroup(ctx context.Context, on Runner) (*Group, context.Context) {
	pool, w := locate(on)
	g := &Group{pool: pool}
	if w != nil {
		g.index = w.index
		g.scope.open(w.stolen)
	}
	g.outcome.derive(ctx)
	return g, g.outcome.ctx
}

// Go queues a task. It never blocks and never runs the task in place. Any
// goroutine may call it before Wait, and the group's tasks at any time.
func (g *Group) Go(task func(*Worker) error) {
	in := g.claimInbox()
	in.add(g, task)
	in.claimed.Store(false)
}

// Wait works on the group's tasks until all are done or skipped. It returns the
// first error, or the cause of the context if that kept a task from starting.
func (g *Group) Wait() error {
	g.waiting.Lock()
	defer g.waiting.Unlock()
	g.drain()
	return g.outcome.err()
}

func (g *Group) drain() {
	w := g.pool.home().lease()
	w.inherit(g.index, nil, 0)
	defer w.join(&g.scope, func() {
		w.release()
		for in := range g.allInboxes {
			in.close()
		}
		if g.outcome.cancel != nil {
			g.outcome.cancel(nil)
		}
		if failure := g.scope.takeFailure(); failure != nil {
			panic(failure)
		}
	})
	// Join would find these too, but by a search of every queue in the pool.
	for in := range g.allInboxes {
		for p, ok := in.take(&g.scope); ok; p, ok = in.take(&g.scope) {
			w.work(p, w.queue.Mark(), 0, false)
		}
	}
}
