package refproc

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"example.com/weft.git/gccore"
)

// ErrQueueClosed means that [Processor.Close] was called on the queue.
var ErrQueueClosed = errors.New("refproc: the queue is closed")

// An Order says how a queue hands out its finalizers. The cleanups among them
// keep the same order among themselves.
type Order uint8

// The orders.
const (
	// InOrder takes those of an earlier collection first, and those of one
	// collection in the order of their registration.
	InOrder Order = iota
	// Reversed is the opposite.
	Reversed
)

// A queue is a list that runs through its members, so joining takes no memory. The
// last member leads back to the queue, so each holds it until it is taken.
const (
	headSlot = iota
	tailSlot
	queueEnds
)

const (
	orderWord = iota
	closedWord
	queueWords
)

// NewQueue returns an empty queue for references and finalizers. It keeps what has
// joined it alive until that is taken. It may collect.
func (p *Processor) NewQueue(m *gccore.Mutator, order Order) (gccore.Ref, error) {
	if order > Reversed {
		return gccore.Nil, fmt.Errorf("refproc: there is no order %d", order)
	}
	q, err := p.create(m, p.queue, nil)
	if err == nil {
		*q.PayloadWord(orderWord) = gccore.Word(order)
	}
	return q, err
}

// createQueued returns a new reference or finalizer that has a queue. It may collect.
func (p *Processor) createQueued(m *gccore.Mutator, c *class, referent gccore.Word, queue gccore.Ref, value gccore.Word) (gccore.Ref, error) {
	p.expect(queue, QueueType, QueueType)
	words := [...]gccore.Word{referent, p.words.Box(queue), value}
	r, err := p.create(m, c, words[:])
	if err != nil {
		return gccore.Nil, err
	}
	// Not before, since the queue may be closed while allocation waits.
	if *words[1].Ref().PayloadWord(closedWord) != 0 {
		return gccore.Nil, ErrQueueClosed
	}
	*r.PayloadWord(referentWord) = words[0]
	r.InitWord(queueSlot, words[1])
	r.InitWord(valueSlot, words[2])
	return r, nil
}

func queueOf(r gccore.Ref) gccore.Ref { return r.Word(queueSlot).Ref() }

func (p *Processor) enqueueReference(r gccore.Ref, _ int, _ gccore.Ref) {
	if q := queueOf(r); q != gccore.Nil {
		r.InitWord(queueSlot, 0)
		p.push(q, r)
	}
}

// push adds r to q, with no barrier. The world is stopped.
func (p *Processor) push(q, r gccore.Ref) {
	w := p.words.Box(r)
	switch tail := q.Word(tailSlot).Ref(); {
	case tail == gccore.Nil:
		r.InitWord(nextSlot, p.words.Box(q))
		q.InitWord(headSlot, w)
		q.InitWord(tailSlot, w)
		p.stale.Store(true) // only an empty queue is waited on
	case Order(*q.PayloadWord(orderWord)) == Reversed:
		r.InitWord(nextSlot, q.Word(headSlot))
		q.InitWord(headSlot, w)
	default:
		r.InitWord(nextSlot, p.words.Box(q))
		tail.InitWord(nextSlot, w)
		q.InitWord(tailSlot, w)
	}
}

// Poll takes the next reference or finalizer from a queue, and returns Nil if
// there is none.
func (p *Processor) Poll(m *gccore.Mutator, queue gccore.Ref) gccore.Ref {
	p.expect(queue, QueueType, QueueType)
	p.queues.Lock()
	defer p.queues.Unlock()
	return p.pop(m, queue)
}

func (p *Processor) pop(m *gccore.Mutator, q gccore.Ref) gccore.Ref {
	for {
		r := q.Word(headSlot).Ref()
		if r == gccore.Nil {
			return r
		}
		next := r.Word(nextSlot)
		r.InitWord(nextSlot, 0)
		if next.Ref() == q {
			next = 0
			q.InitWord(tailSlot, 0)
		}
		m.StoreWord(q, headSlot, next)
		if p.TypeOf(r) != FinalizerType {
			return r
		}
		if stateOf(r) == fired {
			setState(r, taken)
			return r
		}
	}
}

// Drain takes from a queue until it is empty. The loop's body may collect, and
// must root what it was given if it uses that afterwards.
func (p *Processor) Drain(m *gccore.Mutator, queue Root) iter.Seq[gccore.Ref] {
	return func(yield func(gccore.Ref) bool) {
		for {
			if r := p.Poll(m, queue.Get()); r == gccore.Nil || !yield(r) {
				return
			}
		}
	}
}

// Wait is [Processor.Poll], but waits while the queue is empty, and lets other
// mutators collect meanwhile. It fails with ctx's error, [ErrQueueClosed] or
// [gccore.ErrClosed]. It may collect.
func (p *Processor) Wait(ctx context.Context, m *gccore.Mutator, queue gccore.Ref) (gccore.Ref, error) {
	p.expect(queue, QueueType, QueueType)
	if err := p.admit(m); err != nil {
		return gccore.Nil, err
	}
	defer m.Scope().Close()
	root := m.Root(queue)
	for {
		r, news := p.popOrSubscribe(m, root.Get())
		if r != gccore.Nil {
			return r, nil
		}
		if *root.Get().PayloadWord(closedWord) != 0 {
			return gccore.Nil, ErrQueueClosed
		}
		var err error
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
			return gccore.Nil, err
		}
	}
}

// popOrSubscribe loses no wake-up: queues fill only while the world is stopped, and
// that cannot happen before the caller, who has the channel by then, blocks.
// TestWaitersTakeEveryFinalizerOnce checks this.
func (p *Processor) popOrSubscribe(m *gccore.Mutator, q gccore.Ref) (gccore.Ref, <-chan struct{}) {
	p.queues.Lock()
	defer p.queues.Unlock()
	r := p.pop(m, q)
	if r == gccore.Nil && p.news == nil {
		p.news = make(chan struct{})
	}
	return r, p.news
}

// notify wakes all who wait, if a pause has enqueued anything.
func (p *Processor) notify() {
	if !p.stale.Swap(false) {
		return
	}
	p.queues.Lock()
	defer p.queues.Unlock()
	if p.news != nil {
		close(p.news)
		p.news = nil
	}
}
