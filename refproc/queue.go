package refproc

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc/process"
)

// ErrQueueClosed means that [Processor.Close] was called on the queue.
var ErrQueueClosed = errors.New("refproc: the queue is closed")

// An Order says how a queue hands out the notices of finalizers and cleanups.
type Order uint8

// The orders.
const (
	// InOrder takes those of an earlier collection first, and those of one
	// collection in the order of their registration.
	InOrder Order = iota
	// Reversed is the opposite.
	Reversed
)

// NewQueue returns an empty queue, for the notices of references, finalizers and
// cleanups. It keeps their objects and values alive until they are taken. It may
// collect.
func (p *Processor) NewQueue(m *gccore.Mutator, order Order) (gccore.Ref, error) {
	if order > Reversed {
		return gccore.Nil, fmt.Errorf("refproc: there is no order %d", order)
	}
	if err := p.admit(m); err != nil {
		return gccore.Nil, err
	}
	return p.queues.Wrap(m, &process.Queue{Reversed: order == Reversed}, process.QueueBytes)
}

func (p *Processor) queueOf(o gccore.Ref) *process.Queue {
	p.expect(o, QueueType, QueueType)
	return p.queues.Value(o)
}

func (p *Processor) inspectQueue(o gccore.Ref) *process.Queue {
	p.inspect(o, QueueType, QueueType)
	return p.queues.Value(o)
}

// admitQueue checks that more may be bound for a queue.
func (p *Processor) admitQueue(queue gccore.Ref) error {
	if err := p.admitRef(queue); err != nil {
		return err
	}
	if p.queueOf(queue).Closed() {
		return ErrQueueClosed
	}
	return nil
}

// Poll takes the next notice from a queue, if there is one.
func (p *Processor) Poll(queue gccore.Ref) (n Notice, ok bool) {
	return p.core.Queues.Take(p.inspectQueue(queue))
}

// Drain takes notices from a queue until it is empty. The loop's body may collect,
// and must root the notice's words if it uses them afterwards.
func (p *Processor) Drain(queue Root) iter.Seq[Notice] {
	return func(yield func(Notice) bool) {
		for q := p.inspectQueue(queue.Get()); ; {
			if n, ok := p.core.Queues.Take(q); !ok || !yield(n) {
				return
			}
		}
	}
}

// Wait is [Processor.Poll], but waits while the queue is empty. It lets other mutators
// collect meanwhile, and is a safepoint even if it need not wait. It fails with ctx's error,
// [ErrQueueClosed] or [gccore.ErrClosed]. It may collect.
func (p *Processor) Wait(ctx context.Context, m *gccore.Mutator, queue gccore.Ref) (Notice, error) {
	if err := p.admit(m, p.words.Box(queue)); err != nil {
		return Notice{}, err
	}
	defer m.Scope().Close()
	m.Root(queue)
	for q := p.queueOf(queue); ; {
		m.Safepoint() // or else a loop over a long queue would hold up every other mutator
		if n, ok := p.core.Queues.Take(q); ok {
			return n, nil
		}
		if q.Closed() {
			return Notice{}, ErrQueueClosed
		}
		var err error
		news := p.core.Queues.News(q)
		m.Blocking(func() {
			select {
			case <-news:
			case <-ctx.Done():
				err = ctx.Err()
			case <-p.heap.Done():
				err = gccore.ErrClosed
			}
		})
		if err != nil {
			return Notice{}, err
		}
	}
}
