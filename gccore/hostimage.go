package gccore

import (
	"errors"
	"fmt"
)

// A hostImage is the values of one host in an [Image].
type hostImage interface {
	// check returns their charges, and whether a host can have them.
	check(anyHost) (bytes int, ok bool)
	// clone gives a host copies of them, for [anyHost.attach].
	clone(to anyHost, locate func(Ref) Ref) error
}

// hostValues have the addresses of their image.
type hostValues[T any] []hostEntry[T]

func (t *Host[T]) capture(c capture) (hostImage, error) {
	values := make(hostValues[T], t.entries.Len())
	if len(values) > 0 && !t.clones() {
		return nil, errors.New("its HostSpec has neither Clone nor Shared")
	}
	for i := range values {
		original := *t.entries.At(i)
		copied, err := t.copyOf(original, c.CopyOf)
		if err == nil && t.spec.Scan != nil {
			err = translate(c, t.spec.Scan, original.value, copied.value)
		}
		if err != nil {
			return nil, err
		}
		values[i] = copied
	}
	return values, nil
}

func (t *Host[T]) clones() bool { return t.spec.Shared || t.spec.Clone != nil }

func (t *Host[T]) copyOf(e hostEntry[T], visit func(Ref) Ref) (_ hostEntry[T], err error) {
	if e.object = visit(e.object); !t.spec.Shared {
		e.value, err = t.spec.Clone(e.value, visit)
	}
	return e, err
}

func (values hostValues[T]) check(to anyHost) (bytes int, ok bool) {
	for _, e := range values {
		bytes += e.charged
	}
	t, ok := to.(*Host[T])
	return bytes, ok && (len(values) == 0 || t.clones())
}

func (values hostValues[T]) clone(to anyHost, locate func(Ref) Ref) error {
	t := to.(*Host[T])
	t.arriving = make([]hostEntry[T], 0, len(values))
	for _, e := range values {
		e, err := t.copyOf(e, locate)
		if err != nil {
			return fmt.Errorf("gccore: cannot clone a value of host %q: %w", t.spec.Name, err)
		}
		if t.spec.Scan != nil {
			t.spec.Scan(e.value, locate)
		}
		t.arriving = append(t.arriving, e)
	}
	return nil
}

// cloneValues gives every host its values or, if a Clone fails, none of them any.
func (h *Heap) cloneValues(hosts []hostImage, locate func(Ref) Ref) error {
	for i, values := range hosts {
		if err := values.clone(h.hosts[i], locate); err != nil {
			for _, t := range h.hosts {
				t.clear()
			}
			return err
		}
	}
	return nil
}

// attach joins the values that have been cloned to their objects, once those are in place.
func (t *Host[T]) attach() {
	h, charged := t.layout.heap, 0
	for _, e := range t.arriving {
		t.entries.Add(e)
		if charged += e.charged; t.spec.Pinning {
			h.pinners.add(e.object)
		}
	}
	t.arriving = nil
	t.entries.Promote()
	h.pool.Reserve(charged)
}
