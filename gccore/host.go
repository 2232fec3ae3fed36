package gccore

import (
	"fmt"
	"slices"
	"sync"

	"example.com/weft.git/gccore/internal/agelist"
	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/image"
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

	// OnDeath, if set, gets each value whose object has died, or has gone with [Heap.Reset] or
	// [Heap.Close]. The Refs in the value are stale. It runs after the pause, as if inside
	// [Mutator.Blocking], and maybe on several goroutines at once. A call that may collect waits
	// for it when room is short, so it must not wait for one, open a mutator or close the heap.
	// If it panics, the other values wait for the next collection or [Heap.Close].
	OnDeath func(T)

	// Clone lets an [Image] have the values. It returns a copy that shares nothing that can
	// change. Scan then updates the copy's Refs; where it cannot, Clone takes their new addresses
	// from visit. It runs like a [ScanFunc], and on one value in many heaps at once.
	// The copy that an image keeps is never passed to OnDeath.
	Clone func(value T, visit func(Ref) Ref) (T, error)
	// Shared is the alternative to Clone: every clone uses the same value, which has no Refs.
	Shared bool
}

// A Host wraps Go values in heap objects. The heap holds no Go pointers: an
// object's payload is an index into the Host's table, which lets go of the value
// when the object dies.
type Host[T any] struct {
	spec   HostSpec[T]
	layout *Layout

	// An entry moves only while the world is stopped, so Value needs no lock.
	mu      sync.Mutex
	entries agelist.List[hostEntry[T]]
	dead    agelist.List[hostEntry[T]] // that OnDeath has yet to get
	copies  []hostEntry[T]             // on their way to or from an image
	idle    []*unwrapped[T]            // reused, as Go's garbage would count against no limit
	freed   int                        // the charges of the values that have died in this sweep
}

// An anyHost is a Host of any type, as its heap sees it.
type anyHost interface {
	ID() object.LayoutID
	// sweep returns how many entries a piece looked at.
	sweep(listSweep) int
	clear()
	reportDeaths()

	// See hostimage.go.
	copyValues(*image.Packing) error
	takeCopies() hostImage
	attachCopies()
	dropCopies()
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
	if spec.Shared && (spec.Scan != nil || spec.Clone != nil || spec.OnDeath != nil) {
		return nil, fmt.Errorf("gccore: host %q: a Shared value can have no Scan, Clone or OnDeath", spec.Name)
	}
	t := &Host[T]{spec: spec}
	t.entries.Placed = func(e *hostEntry[T], index int, _ bool) { *position(e.object) = index + 1 }
	ls := LayoutSpec{Name: spec.Name, Bytes: raw.WordSize, Pinning: spec.Pinning}
	if spec.Scan != nil {
		ls.Scan = func(o Ref, visit func(Ref) Ref) {
			if *position(o) != 0 {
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
	bytes, err := t.price(bytes)
	if err != nil {
		return Nil, err
	}
	if t.spec.Scan != nil {
		defer t.release(m, t.hold(m, v))
	}
	var o Ref
	if err = m.Charge(bytes); err == nil {
		err = m.heap.chargedUnlessFails(bytes, func() (err error) {
			o, err = m.Alloc(t.layout)
			return err
		})
	}
	if err != nil {
		m.heap.pool.AddGoGarbage(bytes) // a guest may try again and again
		return Nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries.Add(hostEntry[T]{v, o, bytes})
	return o, nil
}

// price adds what the entry of a value takes.
func (t *Host[T]) price(bytes int) (int, error) {
	switch {
	case bytes < 0:
		return 0, fmt.Errorf("gccore: a value of %q cannot take %d bytes", t.spec.Name, bytes)
	case bytes > maxCount:
		return 0, fmt.Errorf("%w: no heap holds a %q of %d bytes", ErrOutOfMemory, t.spec.Name, bytes)
	}
	return bytes + agelist.EntrySize[hostEntry[T]](), nil
}

// Recharge changes the bytes that o's value is charged, which an error leaves as they were.
// Call it before the value takes memory, and after it lets go of any. So a slice that is copied
// to a longer one is charged for both meanwhile. It may collect.
func (t *Host[T]) Recharge(m *Mutator, o Ref, bytes int) error {
	bytes, err := t.price(bytes)
	if err != nil {
		return err
	}
	h, more := m.heap, bytes-t.entry(o).charged
	if m.checkOwner(raw.Addr(o)); more > 0 {
		defer m.Scope().Close()
		root := m.Root(o)
		if err := m.Charge(more); err != nil {
			return err
		}
		o = root.Get()
	} else {
		h.pool.Uncharge(-more)
	}
	t.entry(o).charged += more
	return nil
}

func (t *Host[T]) hold(m *Mutator, v T) (u *unwrapped[T]) {
	t.mu.Lock()
	defer t.mu.Unlock()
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
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, u)
}

// Value returns the Go value that o stands for. It panics if o is not one of
// this Host's objects.
func (t *Host[T]) Value(o Ref) T { return t.entry(o).value }

func (t *Host[T]) entry(o Ref) *hostEntry[T] {
	if raw.Addr(o).Header().Stale() || o.Layout() != t.ID() || block.OwnerOf(raw.Addr(o)) != t.layout.heap.pool.Owner() {
		panic(fmt.Errorf("gccore: %#x is stale, is another heap's, or is not a %q", o, t.spec.Name))
	}
	return t.entries.At(*position(o) - 1)
}

func (t *Host[T]) sweep(s listSweep) int {
	defer t.uncharge()
	return sweepList(&t.entries, s, func(e *hostEntry[T]) *Ref { return &e.object }, t.died)
}

func (t *Host[T]) clear() {
	t.entries.Sweep(false, func(e *hostEntry[T]) bool { t.died(e); return false })
	t.entries.Clear()
	t.uncharge()
}

// uncharge takes back the charges of dead values. Those that wait for OnDeath are no garbage yet.
func (t *Host[T]) uncharge() {
	switch pool := t.layout.heap.pool; {
	case t.freed == 0:
	case t.spec.OnDeath == nil:
		pool.Uncharge(t.freed)
	default:
		pool.Reserve(-t.freed)
	}
	t.freed = 0
}

func (t *Host[T]) died(e *hostEntry[T]) {
	t.freed += e.charged
	t.queueDeath(e)
}
