package refproc

import (
	"cmp"
	"fmt"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc/process"
)

// A Finalizer names one registration, of a finalizer or a cleanup. It is a plain Go
// value, and keeps nothing in the heap alive. The zero value names none.
type Finalizer struct {
	queues *process.Queues
	ticket process.Ticket
}

// Cancel keeps the notice from being taken, even if it is in its queue already. It
// needs no mutator, and reports whether it did: not if the notice was taken, was
// cancelled before, or has gone with its queue.
func (f Finalizer) Cancel() bool { return f.queues != nil && f.queues.Cancel(f.ticket) }

// In returns the same registration in a clone of its heap, whose processor is p. It must have been
// made before the heap was captured.
func (f Finalizer) In(p *Processor) Finalizer { return Finalizer{&p.core.Queues, f.ticket} }

// AddFinalizer gives queue one notice of object, with value, once the object is
// unreachable. That revives it and all it refers to: whoever takes the notice may
// keep the object, or register it again.
//
// The queue holds the value strongly, so a value that refers to the object keeps it
// from dying. If the queue dies, its finalizers go with it, and revive nothing.
//
// It may collect.
func (p *Processor) AddFinalizer(m *gccore.Mutator, object gccore.Word, queue gccore.Ref, value gccore.Word) (Finalizer, error) {
	return p.register(m, queue, Notice{Cause: Revived, Object: object, Value: value})
}

// AddCleanup is [Processor.AddFinalizer] without the revival. The notice brings
// only the value, once the object is gone for good. It may collect.
func (p *Processor) AddCleanup(m *gccore.Mutator, object gccore.Word, queue gccore.Ref, value gccore.Word) (Finalizer, error) {
	return p.register(m, queue, Notice{Cause: Gone, Object: object, Value: value})
}

// register may collect.
func (p *Processor) register(m *gccore.Mutator, queue gccore.Ref, n Notice) (Finalizer, error) {
	if m.Heap() != p.heap || p.foreign(p.words.Unbox(n.Object)) || p.foreign(p.words.Unbox(n.Value)) {
		return Finalizer{}, p.admit(m, n.Object, n.Value)
	}
	queues := &p.core.Queues
	if t := queues.TryRegister(queue, n); t != 0 {
		return Finalizer{queues, t}, nil
	}
	err := p.admitQueue(queue)
	if err == nil && queues.Full() {
		// Nothing is allocated here, so this is where the limit gets its say.
		words := [...]gccore.Word{n.Object, n.Value, p.words.Box(queue)}
		p.keeping(m, words[:], func() { err = m.Charge(0) })
		n.Object, n.Value, queue = words[0], words[1], words[2].Ref()
		err = cmp.Or(err, p.admitQueue(queue)) // it may have been closed meanwhile
	}
	if err != nil {
		return Finalizer{}, err
	}
	t := queues.Register(queue, n)
	if t == 0 {
		return Finalizer{}, fmt.Errorf("%w: a heap cannot have more than %d finalizers and notices", gccore.ErrOutOfMemory, process.MaxRecords)
	}
	return Finalizer{queues, t}, nil
}

// Close fires all of a queue's finalizers and cleanups now, in the queue's order,
// and makes it refuse new ones with [ErrQueueClosed]. So a loop that then takes
// and runs them ends, whatever they register. A runtime that wants its finalizers
// run at exit does this before it closes the heap, which itself fires nothing.
//
// It stops the world, and takes time for each finalizer in the heap. It may collect.
func (p *Processor) Close(m *gccore.Mutator, queue gccore.Ref) error {
	p.expect(queue, QueueType, QueueType)
	if err := p.admit(m, p.words.Box(queue)); err != nil {
		return err
	}
	defer m.Scope().Close()
	root := m.Root(queue)
	return m.Exclusive(func() { p.core.Queues.Close(root.Get()) })
}
