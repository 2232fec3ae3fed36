package gccore

import (
	"errors"
	"fmt"

	"example.com/weft.git/gccore/internal/image"
)

// Capture and Restore both gather copies of a host's values in Host.copies. If all goes well,
// an image takes them or they are attached to their objects. If not, they die.

// A hostImage is the values of one host in an [Image].
type hostImage interface {
	// chargesIn returns their charges, and whether a host can have them.
	chargesIn(anyHost) (bytes int, ok bool)
	// cloneTo gives a host copies of them.
	cloneTo(to anyHost, locate func(Ref) Ref) error
}

// hostValues have the addresses of their image.
type hostValues[T any] []hostEntry[T]

func (t *Host[T]) copyValues(c *image.Packing) error {
	for i := range t.entries.Len() {
		original := *t.entries.At(i)
		value, err := t.addCopy(original, c.CopyOf)
		if err == nil && t.spec.Scan != nil {
			err = translate(c, t.spec.Scan, original.value, value)
		}
		if err != nil {
			return fmt.Errorf("gccore: cannot capture a value of host %q: %w", t.spec.Name, err)
		}
	}
	return nil
}

func (t *Host[T]) addCopy(e hostEntry[T], visit func(Ref) Ref) (_ T, err error) {
	switch {
	case t.spec.Clone != nil:
		e.value, err = t.spec.Clone(e.value, visit)
	case !t.spec.Shared:
		err = errors.New("its HostSpec has neither Clone nor Shared")
	}
	if e.object = visit(e.object); err == nil {
		t.copies = append(t.copies, e)
	}
	return e.value, err
}

func (t *Host[T]) takeCopies() hostImage {
	values := hostValues[T](t.copies)
	t.copies = nil
	return values
}

func (values hostValues[T]) chargesIn(to anyHost) (bytes int, ok bool) {
	for _, e := range values {
		bytes += e.charged
	}
	_, ok = to.(*Host[T])
	return bytes, ok
}

func (values hostValues[T]) cloneTo(to anyHost, locate func(Ref) Ref) error {
	t := to.(*Host[T])
	t.copies = make([]hostEntry[T], 0, len(values))
	for _, e := range values {
		value, err := t.addCopy(e, locate)
		if err != nil {
			return fmt.Errorf("gccore: cannot clone a value of host %q: %w", t.spec.Name, err)
		}
		if t.spec.Scan != nil {
			t.spec.Scan(value, locate)
		}
	}
	return nil
}

func (t *Host[T]) attachCopies() {
	h, charged := t.layout.heap, 0
	for _, e := range t.copies {
		t.entries.Add(e)
		if charged += e.charged; t.spec.Pinning {
			h.pinners.add(e.object)
		}
	}
	t.copies = nil
	t.entries.Promote()
	h.pool.Reserve(charged)
}

func (t *Host[T]) dropCopies() {
	for i := range t.copies {
		t.queueDeath(&t.copies[i])
		if t.spec.OnDeath == nil {
			t.layout.heap.pool.AddGoGarbage(t.copies[i].charged)
		}
	}
	t.copies = nil
}

func (h *Heap) dropCopies() {
	for _, t := range h.hosts {
		t.dropCopies()
	}
}
