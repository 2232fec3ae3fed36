package gccore

import (
	"fmt"
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/agelist"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// A HostSpec describes Go values of one type that heap objects stand for.
type HostSpec[T any] struct {
	Name string

	// Scan, if set, names the Refs inside a value. They are traced only when the
	// value's object is, so a cycle through the value is collected. After storing
	// a Ref in a wrapped value, call [Mutator.Touch] on its object.
	Scan ScanFunc[T]
	// Pinning says that Scan cannot store new addresses, as for the keys of a map.
	Pinning bool
}

// A Host wraps Go values in heap objects. The heap holds no Go pointers: an
// object's payload is an index into the Host's table, which lets go of the value
// when the object dies.
type Host[T any] struct {
	spec   HostSpec[T]
	layout *Layout

	// An entry changes only while the world is stopped, so Value needs no lock.
	adding  sync.Mutex
	entries agelist.List[hostEntry[T]]
	idle    []*unwrapped[T] // reused, as Go's garbage would count against no limit
}

// unwrapped is the root for a value that has no object yet.
type unwrapped[T any] struct {
	value T
	Roots
}

type hostEntry[T any] struct {
	value   T
	object  Ref
	charged int
}

// DefineHost adds a layout whose objects stand for Go values.
func DefineHost[T any](h *Heap, spec HostSpec[T]) (*Host[T], error) {
	t := &Host[T]{spec: spec}
	t.entries.Placed = func(e *hostEntry[T], index int, _ bool) { *position(e.object) = index + 1 }
	ls := LayoutSpec{Name: spec.Name, Bytes: raw.WordSize, Pinning: spec.Pinning}
	if spec.Scan != nil || !spec.Pinning { // or else Define names the mistake
		ls.Scan = func(o Ref, visit func(Ref) Ref) {
			if *position(o) != 0 && spec.Scan != nil {
				spec.Scan(t.Value(o), visit)
			}
		}
	}
	var err error
	if t.layout, err = h.define(ls, t.chargeOf); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hosts = append(h.hosts, t)
	return t, nil
}

// position is one more than the index of o's entry, or zero before it has one.
func position(o Ref) *int { return raw.At[int](raw.Addr(o).Slot(0)) }

func (t *Host[T]) chargeOf(o Ref) int {
	if i := *position(o); i != 0 {
		return t.entries.At(i - 1).charged
	}
	return 0
}

// ID returns what [object.Ref.Layout] gives for this Host's objects.
func (t *Host[T]) ID() object.LayoutID { return t.layout.ID() }

// Wrap returns a new object that stands for v, and charges bytes to the heap for
// as long as it lives. It may collect, and keeps the Refs inside v valid.
func (t *Host[T]) Wrap(m *Mutator, v T, bytes int) (Ref, error) {
	if uint(bytes) > maxCount {
		return Nil, fmt.Errorf("gccore: a value of %q cannot take %d bytes", t.spec.Name, bytes)
	}
	if t.spec.Scan != nil {
		defer t.release(m, t.hold(m, v))
	}
	bytes += agelist.EntrySize[hostEntry[T]]()
	if err := m.Charge(bytes); err != nil {
		return Nil, err
	}
	var o Ref
	var err error
	m.heap.chargedUnlessPanic(bytes, func() { o, err = m.Alloc(t.layout) })
	if err != nil {
		m.heap.pool.Reserve(-bytes)
		return Nil, err
	}
	t.adding.Lock()
	defer t.adding.Unlock()
	t.entries.Add(hostEntry[T]{v, o, bytes})
	return o, nil
}

func (t *Host[T]) hold(m *Mutator, v T) (u *unwrapped[T]) {
	t.adding.Lock()
	defer t.adding.Unlock()
	if n := len(t.idle); n > 0 {
		u, t.idle = t.idle[n-1], t.idle[:n-1]
	} else {
		u = t.newUnwrapped()
	}
	u.value, m.wrapping = v, append(m.wrapping, &u.Roots)
	return u
}

func (t *Host[T]) newUnwrapped() *unwrapped[T] {
	u := &unwrapped[T]{Roots: Roots{Name: t.spec.Name, Pinning: t.spec.Pinning}}
	u.Scan = func(visit func(Ref) Ref) { t.spec.Scan(u.value, visit) }
	return u
}

func (t *Host[T]) release(m *Mutator, u *unwrapped[T]) {
	var none T
	u.value, m.wrapping = none, slices.Delete(m.wrapping, len(m.wrapping)-1, len(m.wrapping))
	t.adding.Lock()
	defer t.adding.Unlock()
	t.idle = append(t.idle, u)
}

// Value returns the Go value that o stands for. It panics if o is not one of
// this Host's objects.
func (t *Host[T]) Value(o Ref) T {
	if raw.Addr(o).Header().Stale() || o.Layout() != t.ID() || block.OwnerOf(raw.Addr(o)) != t.layout.heap.pool.Owner() {
		panic(fmt.Errorf("gccore: %#x is stale, is another heap's, or is not a %q", o, t.spec.Name))
	}
	return t.entries.At(*position(o) - 1).value
}

func (t *Host[T]) sweep(s sweep) int {
	freed := 0
	n := sweepList(&t.entries, s, func(e *hostEntry[T]) *Ref { return &e.object }, func(e *hostEntry[T]) { freed += e.charged })
	if freed > 0 {
		t.layout.heap.uncharge(freed)
	}
	return n
}

func (t *Host[T]) clear() { t.entries.Clear() }
