package refproc

import (
	"cmp"
	"slices"

	"example.com/weft.git/gccore"
)

// A finalizer's state is in the low bits of its stamp. It only ever grows.
type state gccore.Word

const (
	pending state = iota
	fired         // in its queue
	taken
	cancelled // perhaps still in its queue, where Poll passes over it

	stateBits = 2
)

func stateOf(f gccore.Ref) state { return state(*f.PayloadWord(stampWord) % (1 << stateBits)) }

func setState(f gccore.Ref, s state) {
	stamp := f.PayloadWord(stampWord)
	*stamp = *stamp>>stateBits<<stateBits | gccore.Word(s)
}

// NewFinalizer returns a finalizer, which joins queue once object is unreachable.
// That revives the object and all it refers to: whoever takes the finalizer can
// [Processor.Get] it, and may keep it or register it again.
//
// The queue keeps the finalizer and its value alive, so the result is needed only
// to cancel it. The value must not refer to the object, or that never dies. If the
// queue dies, its finalizers go with it, and revive nothing.
//
// It may collect.
func (p *Processor) NewFinalizer(m *gccore.Mutator, object gccore.Word, queue gccore.Ref, value gccore.Word) (gccore.Ref, error) {
	return p.createFinalizer(m, p.finalizer, object, queue, value)
}

// NewCleanup is [Processor.NewFinalizer] without the revival. The cleanup brings
// only its value, once the object is gone for good. It may collect.
func (p *Processor) NewCleanup(m *gccore.Mutator, object gccore.Word, queue gccore.Ref, value gccore.Word) (gccore.Ref, error) {
	return p.createFinalizer(m, p.cleanup, object, queue, value)
}

func (p *Processor) createFinalizer(m *gccore.Mutator, c *class, object gccore.Word, queue gccore.Ref, value gccore.Word) (gccore.Ref, error) {
	f, err := p.createQueued(m, c, object, queue, value)
	if err == nil {
		*f.PayloadWord(stampWord) = gccore.Word(p.clock.Add(1) << stateBits)
	}
	return f, err
}

// Cancel keeps a finalizer or cleanup from being taken, even if it has fired. It
// reports false if it was taken or cancelled before.
func (p *Processor) Cancel(f gccore.Ref) bool {
	p.expect(f, FinalizerType, FinalizerType)
	p.queues.Lock()
	defer p.queues.Unlock()
	if stateOf(f) >= taken {
		return false
	}
	setState(f, cancelled)
	*f.PayloadWord(referentWord) = p.words.Box(gone)
	f.InitWord(queueSlot, 0)
	f.InitWord(valueSlot, 0)
	return true
}

func (p *Processor) enqueueFinalizer(f gccore.Ref, _ int, revived gccore.Ref) {
	var object gccore.Word
	if revived != gccore.Nil {
		object = retarget(*f.PayloadWord(referentWord), revived)
	}
	p.fire(f, object)
}

// fire enqueues a finalizer whose referent is cleared. The world is stopped.
func (p *Processor) fire(f gccore.Ref, object gccore.Word) {
	setState(f, fired)
	p.push(queueOf(f), f)
	f.InitWord(queueSlot, object)
}

// Close fires all of a queue's finalizers and cleanups now, in the queue's order,
// and makes it refuse new ones with [ErrQueueClosed]. So a loop that then takes
// and runs them ends, whatever they register. A runtime that wants its finalizers
// run at exit does this before it closes the heap, which itself fires nothing.
//
// It stops the world, and takes time for each finalizer in the heap. It may collect.
func (p *Processor) Close(m *gccore.Mutator, queue gccore.Ref) error {
	p.expect(queue, QueueType, QueueType)
	if err := p.admit(m); err != nil {
		return err
	}
	defer m.Scope().Close()
	root := m.Root(queue)
	defer p.notify()
	return m.Exclusive(func() { p.close(m, root.Get()) })
}

func (p *Processor) close(m *gccore.Mutator, queue gccore.Ref) {
	*queue.PayloadWord(closedWord) = 1
	p.stale.Store(true)

	var remaining []gccore.Ref
	for _, c := range []*class{p.finalizer, p.cleanup} {
		for f := range c.kind.Holders() {
			if stateOf(f) == pending && queueOf(f) == queue {
				remaining = append(remaining, f)
			}
		}
	}
	slices.SortFunc(remaining, func(f, g gccore.Ref) int { return cmp.Compare(stampOf(f, 0), stampOf(g, 0)) })

	// Outside a collection, any of these may be young.
	m.Touch(queue)
	if tail := queue.Word(tailSlot).Ref(); tail != gccore.Nil {
		m.Touch(tail)
	}
	for _, f := range remaining {
		m.Touch(f)
		object, _ := p.Get(f)
		*f.PayloadWord(referentWord) = p.words.Box(gone)
		p.fire(f, object)
	}
}
