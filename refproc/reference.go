package refproc

import (
	"fmt"
	"sync/atomic"

	"example.com/weft.git/gccore"
)

// NewReference returns a soft, weak, long weak or phantom reference. It may collect.
func (p *Processor) NewReference(m *gccore.Mutator, s Strength, referent gccore.Word) (gccore.Ref, error) {
	if s > Phantom {
		return gccore.Nil, strengthError(s)
	}
	// Most calls need none of create's rooting.
	c, r := p.plain[s], gccore.Nil
	if !p.foreign(p.words.Unbox(referent)) {
		r = m.TryAlloc(c.layout)
	}
	if r != gccore.Nil {
		c.kind.Register(m.Index(), r)
	} else {
		words := [...]gccore.Word{referent}
		var err error
		if r, err = p.create(m, c, words[:]); err != nil {
			return gccore.Nil, err
		}
		referent = words[0]
	}
	*r.PayloadWord(referentWord) = referent
	if s == Soft {
		p.stamp(r)
	}
	return r, nil
}

// NewQueuedReference returns a reference that queue gets a notice of, with value, the
// first time that the collector clears it, provided it is alive itself. It holds
// the queue and the value strongly. It may collect.
func (p *Processor) NewQueuedReference(
	m *gccore.Mutator, s Strength, referent gccore.Word, queue gccore.Ref, value gccore.Word,
) (gccore.Ref, error) {
	if s > Phantom {
		return gccore.Nil, strengthError(s)
	}
	words := [...]gccore.Word{referent, p.words.Box(queue), value}
	if err := p.admitQueue(queue); err != nil {
		return gccore.Nil, err
	}
	r, err := p.create(m, p.queued[s], words[:])
	if err != nil {
		return gccore.Nil, err
	}
	*r.PayloadWord(referentWord) = words[0]
	r.InitWord(queueSlot, words[1])
	r.InitWord(valueSlot, words[2])
	if s == Soft {
		p.stamp(r)
	}
	return r, nil
}

func enqueueReference(r gccore.Ref, _ int) (queue gccore.Ref, value gccore.Word) {
	queue = r.Word(queueSlot).Ref()
	r.InitWord(queueSlot, 0)
	return queue, r.Word(valueSlot)
}

func wasEnqueued(r gccore.Ref, _ int) bool { return r.Word(queueSlot).Ref() == gccore.Nil }

func strengthError(s Strength) error {
	return fmt.Errorf("refproc: a reference is soft, weak, long weak or phantom, and not %v", s)
}

// NewEphemeron returns an object that keeps value alive for as long as it and key
// are, even if value refers to key. When key dies, it breaks: [Processor.Get] then
// fails, and [Processor.Value] is zero. It may collect.
func (p *Processor) NewEphemeron(m *gccore.Mutator, key, value gccore.Word) (gccore.Ref, error) {
	words := [...]gccore.Word{referentWord: key, valueWord: value}
	e, err := p.create(m, p.ephemeron, words[:])
	if err == nil {
		copy(payload(e), words[:])
	}
	return e, err
}

// Get returns the referent of a reference or the key of an ephemeron. It fails once
// that is cleared, and always for a phantom. It counts as a use of a soft reference.
func (p *Processor) Get(r gccore.Ref) (w gccore.Word, ok bool) {
	c := p.classOf(r)
	if c.typ != ReferenceType || !p.heap.Owns(r) { // only then is a call due
		p.inspect(r, ReferenceType, EphemeronType)
	}
	w = *r.PayloadWord(referentWord)
	switch {
	case p.words.cleared(w), c.strength == Phantom:
		return 0, false
	case c.strength == Soft:
		p.stamp(r)
	}
	return w, true
}

// Set gives a reference another referent, or an ephemeron another key, whether or
// not it was cleared.
func (p *Processor) Set(m *gccore.Mutator, r gccore.Ref, referent gccore.Word) error {
	c := p.expect(r, ReferenceType, EphemeronType)
	if err := p.admit(m, p.words.Box(r), referent); err != nil {
		return err
	}
	*r.PayloadWord(referentWord) = referent
	p.touch(m, c, r, 0, referent)
	if c.strength == Soft {
		p.stamp(r)
	}
	return nil
}

// Clear clears a reference without enqueuing it, or breaks an ephemeron.
func (p *Processor) Clear(r gccore.Ref) {
	if p.inspect(r, ReferenceType, EphemeronType).typ == EphemeronType {
		*r.PayloadWord(valueWord) = 0
	}
	*r.PayloadWord(referentWord) = p.words.Box(gone)
}

// Enqueue clears a reference and sends its notice now. It reports false if the
// reference has no queue, or was enqueued before.
func (p *Processor) Enqueue(m *gccore.Mutator, r gccore.Ref) bool {
	p.mustAdmit(m, r)
	p.Clear(r)
	if r.Len() != queuedSlots {
		return false
	}
	queue, value := enqueueReference(r, 0)
	if queue != gccore.Nil {
		p.core.Queues.Send(queue, Notice{Cause: Cleared, Object: p.words.Box(r), Value: value})
	}
	return queue != gccore.Nil
}

// Value returns the value of an ephemeron or a queued reference, and zero
// for any other reference.
func (p *Processor) Value(r gccore.Ref) gccore.Word {
	switch c := p.inspect(r, ReferenceType, EphemeronType); {
	case c.typ == EphemeronType:
		return *r.PayloadWord(valueWord)
	case r.Len() == queuedSlots:
		return r.Word(valueSlot)
	}
	return 0
}

// SetValue gives an ephemeron another value. A broken one stays without.
func (p *Processor) SetValue(m *gccore.Mutator, e gccore.Ref, value gccore.Word) error {
	c := p.expect(e, EphemeronType, EphemeronType)
	if err := p.admit(m, p.words.Box(e), value); err != nil {
		return err
	}
	if words := payload(e); !p.words.cleared(words[referentWord]) {
		words[valueWord] = value
		p.touch(m, c, e, 0, value)
	}
	return nil
}

// stamp marks a soft reference as the one used last. Readers may do so at once.
func (p *Processor) stamp(r gccore.Ref) {
	stamp := (*uint64)(r.PayloadWord(stampWord))
	if now := p.clock.Load(); now == 0 || atomic.LoadUint64(stamp) != now {
		atomic.StoreUint64(stamp, p.clock.Add(1))
	}
}

func lastUse(holder gccore.Ref, _ int) uint64 { return uint64(*holder.PayloadWord(stampWord)) }
