package process

import (
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// An image is a processor's part of a captured heap. Its Refs are the names that the heap gave.
type image struct {
	encoding object.Encoding
	kinds    []kindImage
	records  records
	clock    uint64
}

type kindImage struct {
	strength Strength
	holders  []object.Ref
	room     int
	places   [3][]placeImage // that are not Nil, for each of Spec.fields
}

type placeImage struct {
	holder, referent object.Ref
	index            int
}

func (s *Spec) fields() [3]Field { return [...]Field{s.Referent, s.Value, s.Strong} }

// Clone returns the queue for a clone of its heap, which has the same notices and no waiter.
func (q *Queue) Clone() *Queue {
	return &Queue{Reversed: q.Reversed, closed: q.closed, head: q.head, tail: q.tail}
}

// Capture implements [trace.CapturableHook].
func (p *Processor) Capture(inImage func(object.Ref) object.Ref) trace.HookImage {
	im := &image{encoding: p.config.Encoding}
	for _, k := range p.allKinds() {
		im.kinds = append(im.kinds, k.capture(inImage))
	}
	if p.config.Clock != nil {
		im.clock = p.config.Clock.Load()
	}
	s := &p.Queues
	s.mu.Lock()
	defer s.mu.Unlock()
	im.records = records{list: slices.Clone(s.list), tickets: s.tickets, strong: s.strong, cleared: s.cleared}
	im.records.translate(im.encoding, inImage)
	return im
}

func (k *Kind) capture(inImage func(object.Ref) object.Ref) kindImage {
	im := kindImage{strength: k.Strength, holders: slices.Clone(k.holders)}
	for _, l := range k.buffers.all() { // only a heap that never collects has any left here
		im.holders = append(im.holders, l.own.holders...)
	}
	for at, holder := range im.holders {
		n := k.places(holder)
		im.holders[at], im.room = inImage(holder), im.room+k.room(holder, n)
		for f, field := range k.fields() {
			for i := 0; i < n && field != nil; i++ {
				if referent := field.Get(holder, i); referent != object.Nil {
					im.places[f] = append(im.places[f], placeImage{im.holders[at], inImage(referent), i})
				}
			}
		}
	}
	return im
}

func (l *records) translate(e object.Encoding, visit func(object.Ref) object.Ref) {
	for i := range l.list {
		if r := &l.list[i]; r.status() != void {
			r.object, r.value, r.queue = e.Visit(r.object, visit), e.Visit(r.value, visit), visit(r.queue)
		}
	}
}

// Check implements [trace.HookImage].
func (im *image) Check(hook trace.Hook) (bytes int, err error) {
	p, ok := hook.(*Processor)
	if !ok || p.config.Encoding != im.encoding {
		return 0, errors.New("refproc: the image needs a Processor with the same Encoding on the heap before Restore")
	}
	kinds := p.allKinds()
	for i, k := range im.kinds {
		if i >= len(kinds) || !k.suits(kinds[i]) {
			return 0, fmt.Errorf("refproc: the image has a %v kind that this Processor lacks; Define the same kinds in the same order before Restore", k.strength)
		}
		bytes += 8*len(k.holders) + k.room*kinds[i].price
	}
	return bytes + len(im.records.list)*recordBytes, nil
}

func (im *kindImage) suits(k *Kind) bool {
	for f, field := range k.fields() {
		if field == nil && len(im.places[f]) > 0 {
			return false
		}
	}
	return k.Strength == im.strength
}

// Restore implements [trace.HookImage].
func (im *image) Restore(hook trace.Hook, locate func(object.Ref) object.Ref) {
	p := hook.(*Processor)
	for i, k := range p.allKinds()[:len(im.kinds)] {
		k.restore(&im.kinds[i], locate)
	}
	if clock := p.config.Clock; clock != nil {
		clock.Store(max(clock.Load(), im.clock))
	}
	s := &p.Queues
	s.mu.Lock()
	defer s.mu.Unlock()
	from := &im.records
	s.list = append(trace.Grow(s.memory, s.list, len(from.list)), from.list...)
	s.old, s.tickets, s.strong, s.cleared = len(s.list), max(s.tickets, from.tickets), from.strong, from.cleared
	s.translate(im.encoding, locate)
}

func (k *Kind) restore(im *kindImage, locate func(object.Ref) object.Ref) {
	if len(im.holders) == 0 {
		return
	}
	k.holders = trace.Grow(k.memory, k.holders, len(im.holders))
	for _, holder := range im.holders {
		k.holders = append(k.holders, locate(holder))
	}
	k.old, k.paid = part{len(k.holders), im.room}, im.room
	k.memory.Reserve(im.room * k.price)
	for f, field := range k.fields() {
		for _, place := range im.places[f] {
			field.Set(locate(place.holder), place.index, locate(place.referent))
		}
	}
}
