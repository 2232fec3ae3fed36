package refproc_test

import (
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/refproc"
	"example.com/weft.git/refproc/internal/model"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of the random programs")

// The model follows every collection, nursery ones too, and must agree exactly on
// what survives, what is cleared and what each queue holds.
func TestRandomProgramsMatchTheModel(t *testing.T) {
	var cleared [refproc.Ephemeron + 1]atomic.Int64
	settings := []gccore.Debug{{}, {Poison: true, Move: true}, {Poison: true, Verify: true}}
	for i, c := range gctest.Matrix() {
		if i%scaled(1, 5) != 0 {
			continue
		}
		seed, length := *firstSeed+uint64(i), scaled(2500, 400)
		t.Run(c.String(), func(t *testing.T) {
			var shared *weakRuntime
			c.Options.Debug = settings[seed%3]
			c.Setup = func(h *gccore.Heap) { shared = newWeakRuntime(h, seed/4%2 == 0, c.Enqueuing) }
			c.Extend = func(x *gctest.Machine) gctest.Extension {
				return &weakMachine{weakRuntime: shared, x: x, m: x.Mutator(), byNode: map[*gctest.Node]*thing{}, cleared: &cleared}
			}
			require.NoError(t, gctest.Run(c, seed, length))
		})
	}
	for s := range cleared {
		assert.Positive(t, cleared[s].Load(), "no program cleared a %v edge", refproc.Strength(s))
	}
}

// A weakRuntime is what the machines of one heap share.
type weakRuntime struct {
	*refproc.Processor
	maps      *mapRuntime
	keepSoft  bool
	enqueuing gctest.Enqueuing
}

func newWeakRuntime(h *gccore.Heap, keepSoft bool, e gctest.Enqueuing) *weakRuntime {
	p := must(refproc.New(h, refproc.Options{Encoding: boxes, SoftPolicy: func(int, int) float64 {
		if keepSoft {
			return 0
		}
		return 1
	}}))
	return &weakRuntime{p, newMapRuntime(h, p), keepSoft, e}
}

type edge = model.Edge[*gctest.Node]

// A thing is the shadow of a weak object.
type thing struct {
	node    *gctest.Node
	typ     refproc.Type   // Other for one in Go maps
	tracker *gccore.Global // a long weak reference to it
	edges   []*edge

	value    *gctest.Node
	queue    *thing // that it is still bound for
	enqueued int
	byValue  bool // a table whose values are weak

	// A queue's edges are its finalizers and cleanups, and these are their notices
	// to be, in the same order.
	registered []*notice
	notices    []*notice // oldest first
	reversed   bool
}

// A notice is the shadow of one.
type notice struct {
	cause         refproc.Cause
	object, value *gctest.Node
	finalizer     refproc.Finalizer
}

// hold sets the strong edges, after any of them has changed.
func (t *thing) hold() {
	t.node.Edges = []*gctest.Node{t.value}
	if t.queue != nil {
		t.node.Edges = append(t.node.Edges, t.queue.node)
	}
	for _, n := range slices.Concat(t.registered, t.notices) {
		t.node.Edges = append(t.node.Edges, n.object, n.value)
	}
}

type weakMachine struct {
	*weakRuntime
	x       *gctest.Machine
	m       *gccore.Mutator
	things  []*thing // the living, oldest first
	dead    []*thing // since the last comparison
	taken   []sighting
	byNode  map[*gctest.Node]*thing
	cleared *[refproc.Ephemeron + 1]atomic.Int64
}

func expect(ok bool, t *thing, what string) {
	if !ok {
		panic(fmt.Sprintf("%v (%v): %s", t.node, t.typ, what))
	}
}

// locate returns Nil for a thing that has died.
func (w *weakMachine) locate(t *thing) gccore.Ref {
	word, _ := w.Get(t.tracker.Get())
	return word.Ref()
}

// pick returns a living thing of one of these types, or nil.
func (w *weakMachine) pick(i int, types ...refproc.Type) *thing {
	things := slices.DeleteFunc(slices.Clone(w.things), func(t *thing) bool { return !slices.Contains(types, t.typ) })
	if len(things) == 0 {
		return nil
	}
	return things[i%len(things)]
}

// load puts a thing in a register, so that the shadow knows it to be rooted.
func (w *weakMachine) load(i int, t *thing) gccore.Ref {
	w.x.Load(i, t.node, w.locate(t))
	return w.locate(t)
}

func (w *weakMachine) word(register int) (*gctest.Node, gccore.Word) {
	n, o := w.x.Register(register)
	return n, box(o)
}

// adopt puts a new object in a register. It may collect.
func (w *weakMachine) adopt(register int, o gccore.Ref, t *thing) {
	t.node, t.typ = w.x.Adopt(), w.TypeOf(o)
	for _, e := range t.edges {
		e.Holder = t.node
	}
	t.hold()
	w.things, w.byNode[t.node] = append(w.things, t), t
	w.x.Load(register, t.node, o)
	t.tracker = must(w.m.NewGlobal(must(w.NewReference(w.m, refproc.LongWeak, box(o)))))
}

func (w *weakMachine) Step(a, b, c int) {
	steps := []func(a, b, c int){w.newContainer, w.finalize, w.finalize, w.finalize, w.cancel, w.drain}
	if w.enqueuing&gctest.Slots != 0 {
		steps = append(steps, w.newReference, w.newEphemeron, w.newQueued, w.set, w.get, w.put, w.put, w.put)
	}
	if w.enqueuing&gctest.Objects != 0 {
		steps = append(steps, w.newInMaps, w.newInMaps, w.newInMaps, w.setInMaps)
	}
	steps[a/12%len(steps)](a, b, c)
}

func (w *weakMachine) newReference(a, b, c int) {
	n, word := w.word(b)
	s := refproc.Strength(c % 4)
	w.adopt(a, must(w.NewReference(w.m, s, word)), &thing{edges: []*edge{{Strength: s, Referent: n}}})
}

func (w *weakMachine) newEphemeron(a, b, c int) {
	key, k := w.word(b)
	value, v := w.word(c)
	w.adopt(a, must(w.NewEphemeron(w.m, k, v)), &thing{edges: []*edge{{Strength: refproc.Ephemeron, Referent: key, Value: value}}})
}

func (w *weakMachine) newContainer(a, b, _ int) {
	switch b % 4 {
	case 0:
		w.adopt(a, must(w.NewWeakKeyTable(w.m)), &thing{})
	case 1:
		w.adopt(a, must(w.NewWeakValueTable(w.m)), &thing{byValue: true})
	default:
		w.adopt(a, must(w.NewQueue(w.m, refproc.Order(b%2))), &thing{reversed: b%2 == 1})
	}
}

func (w *weakMachine) newQueued(a, b, c int) {
	queue := w.pick(b/12, refproc.QueueType)
	if queue == nil {
		return
	}
	q := w.load(a, queue)
	n, word := w.word(b)
	value, v := w.word(c)
	s := refproc.Strength(c / 12 % 4)
	o := must(w.NewQueuedReference(w.m, s, word, q, v))
	w.adopt(b, o, &thing{edges: []*edge{{Strength: s, Referent: n}}, queue: queue, value: value})
}

func (w *weakMachine) finalize(a, b, c int) {
	queue := w.pick(b/12, refproc.QueueType)
	if queue == nil {
		return
	}
	q := w.load(a, queue)
	object, o := w.word(b)
	value, v := w.word(c)
	add, strength, cause := w.AddFinalizer, refproc.Final, refproc.Revived
	if c/12%4 == 0 {
		add, strength, cause = w.AddCleanup, refproc.Phantom, refproc.Gone
	}
	f := must(add(w.m, o, q, v))
	w.x.CatchUp()
	queue.edges = append(queue.edges, &edge{Strength: strength, Holder: queue.node, Referent: object})
	queue.registered = append(queue.registered, &notice{cause: cause, value: value, finalizer: f})
	queue.hold()
}

func (w *weakMachine) set(_, b, c int) {
	t := w.pick(b, refproc.ReferenceType, refproc.EphemeronType)
	if t == nil {
		return
	}
	n, word := w.word(c)
	switch e := t.edges[0]; {
	case c/12%8 == 0:
		w.Clear(w.locate(t))
		e.Referent, e.Value, e.Cleared = nil, nil, true
	case t.typ == refproc.EphemeronType && c/12%2 == 0:
		check(w.SetValue(w.m, w.locate(t), word))
		if !e.Cleared {
			e.Value = n
		}
	default:
		check(w.Set(w.m, w.locate(t), word))
		e.Referent, e.Cleared = n, false
	}
}

func (w *weakMachine) get(a, b, _ int) {
	if t := w.pick(b, refproc.ReferenceType, refproc.EphemeronType); t != nil {
		if word, ok := w.Get(w.locate(t)); ok {
			w.x.Load(a, t.edges[0].Referent, word.Ref())
		}
	}
}

func (w *weakMachine) cancel(_, b, c int) {
	q := w.pick(b, refproc.QueueType)
	if q == nil {
		return
	}
	if i := c % 8; i < len(q.registered) {
		q.registered[i].finalizer.Cancel()
		q.registered, q.edges = slices.Delete(q.registered, i, i+1), slices.Delete(q.edges, i, i+1)
	} else if i -= len(q.registered); i < len(q.notices) && q.notices[i].cause != refproc.Cleared {
		q.notices[i].finalizer.Cancel()
		q.notices = slices.Delete(q.notices, i, i+1)
	}
	q.hold()
}

// drain leaves the words of the notices for a comparison, which it makes at once.
func (w *weakMachine) drain(a, b, _ int) {
	q := w.pick(b, refproc.QueueType)
	if q == nil {
		return
	}
	want := q.notices
	if q.reversed {
		slices.Reverse(want)
	}
	for got := range w.Drain(fixedRoot(w.locate(q))) {
		// Only finalizers and cleanups have an order.
		i := slices.IndexFunc(want, func(n *notice) bool {
			if n.cause == refproc.Cleared {
				return got.Cause == n.cause && got.Object.Ref() == w.locate(w.byNode[n.object])
			}
			return got.Cause != refproc.Cleared
		})
		expect(i >= 0 && want[i].cause == got.Cause, q, "it held a notice too many, or out of order")
		w.taken = append(w.taken, sighting{want[i].object, got.Object.Ref()}, sighting{want[i].value, got.Value.Ref()})
		w.x.Load(a, want[i].object, got.Object.Ref())
		want = slices.Delete(want, i, i+1)
	}
	expect(len(want) == 0, q, "it lacked a notice")
	q.notices = nil
	if q.hold(); w.taken != nil {
		w.x.Compare()
	}
}

// A sighting is an object that should be a node's.
type sighting struct {
	node   *gctest.Node
	object gccore.Ref
}

func (t *thing) entry(e *edge) (key, value *gctest.Node) {
	if t.byValue {
		return e.Value, e.Referent
	}
	return e.Referent, e.Value
}

func (w *weakMachine) put(a, b, c int) {
	t := w.pick(b/12, refproc.TableType)
	if t == nil {
		return
	}
	table := w.load(a, t)
	key, k := w.word(b)
	value, v := w.word(c)
	same := func(e *edge) bool {
		other, _ := t.entry(e)
		return other == key
	}
	if c/12%8 == 0 {
		expect(w.Delete(table, k) == slices.ContainsFunc(t.edges, same), t, "Delete gave the wrong answer")
		t.edges = slices.DeleteFunc(t.edges, same)
		return
	}
	check(w.Put(w.m, table, k, v))
	w.x.CatchUp()
	e := &edge{Strength: refproc.Ephemeron, Holder: t.node, Referent: key, Value: value}
	e.Referent, e.Value = t.entry(e)
	if i := slices.IndexFunc(t.edges, same); i >= 0 {
		t.edges[i] = e
	} else {
		t.edges = append(t.edges, e)
	}
}

func (w *weakMachine) newInMaps(a, b, c int) {
	s := fieldStrengths[c/12%len(fieldStrengths)]
	o := w.maps.new(w.m, s)
	w.x.CatchUp()
	t := &thing{queue: w.pick(b/12, refproc.QueueType)}
	if t.queue != nil {
		w.maps.host.Value(o).strong[0] = w.locate(t.queue)
		w.m.Touch(o)
	}
	w.addInMaps(t, o, s, b, c)
	w.adopt(a, o, t)
}

func (w *weakMachine) setInMaps(_, b, c int) {
	if t := w.pick(b/12, refproc.Other); t != nil {
		w.addInMaps(t, w.locate(t), t.edges[0].Strength, b, c)
	}
}

func (w *weakMachine) addInMaps(t *thing, holder gccore.Ref, s refproc.Strength, b, c int) {
	e := &edge{Strength: s, Holder: t.node}
	var referent, value gccore.Ref
	if e.Referent, referent = w.x.Register(b); s == refproc.Ephemeron {
		e.Value, value = w.x.Register(c)
	}
	w.maps.add(w.m, holder, referent, value)
	t.edges = append(t.edges, e)
}

func (w *weakMachine) Collect(nursery bool) {
	var edges []*edge
	for _, t := range w.things {
		if t.typ != refproc.Other || !w.x.Incremental() {
			edges = append(edges, t.edges...)
			continue
		}
		for _, e := range t.edges { // its Enqueue is not Inert
			edges = append(edges, &edge{Strength: refproc.Soft, Holder: t.node, Referent: e.Referent}, &edge{Strength: refproc.Soft, Holder: t.node, Referent: e.Value})
		}
	}
	for _, c := range model.Collect(edges, func(*edge) bool { return nursery || w.keepSoft }) {
		w.cleared[c.Strength].Add(1)
		t := w.byNode[c.Holder]
		t.enqueued++
		switch q := t.queue; {
		case t.typ == refproc.QueueType:
			t.registered[slices.Index(t.edges, c.Edge)].object = c.Revived
		case q != nil:
			q.notices = append(q.notices, &notice{cause: refproc.Cleared, object: t.node, value: t.value})
			if q.hold(); t.typ == refproc.ReferenceType {
				t.queue = nil
				t.hold()
			}
		}
	}
	w.things = slices.DeleteFunc(w.things, func(t *thing) bool {
		if t.typ == refproc.QueueType {
			registered := t.registered
			t.registered = nil
			for i, n := range registered {
				if t.edges[i].Cleared {
					t.notices = append(t.notices, n)
				} else {
					t.registered = append(t.registered, n)
				}
			}
			t.hold()
		}
		if t.typ == refproc.TableType || t.typ == refproc.QueueType {
			t.edges = slices.DeleteFunc(t.edges, func(e *edge) bool { return e.Cleared })
		}
		if !t.node.Reached() {
			w.dead = append(w.dead, t)
		}
		return !t.node.Reached()
	})
}

func (w *weakMachine) Compare(same func(*gctest.Node, gccore.Ref)) {
	for _, t := range w.dead {
		expect(w.locate(t) == gccore.Nil, t, "it survived unreachable")
		t.tracker.Release()
	}
	for _, s := range w.taken {
		same(s.node, s.object)
	}
	w.dead, w.taken = nil, nil
	for _, t := range w.things {
		o := w.locate(t)
		same(t.node, o)
		sameWord := func(n *gctest.Node, word gccore.Word) {
			expect(n == nil || word == box(word.Ref()), t, "a word lost its tags")
			same(n, word.Ref())
		}
		switch t.typ {
		case refproc.Other:
			w.compareInMaps(t, w.maps.host.Value(o), same)
		case refproc.TableType:
			w.compareTable(t, o, sameWord)
		case refproc.ReferenceType, refproc.EphemeronType:
			w.compareReference(t, o, sameWord)
		}
	}
}

func (w *weakMachine) compareReference(t *thing, o gccore.Ref, same func(*gctest.Node, gccore.Word)) {
	e := t.edges[0]
	word, ok := w.Get(o)
	expect(ok == (!e.Cleared && e.Strength != refproc.Phantom), t, "it was cleared too early or too late")
	if ok {
		same(e.Referent, word)
	}
	if t.typ == refproc.EphemeronType {
		same(e.Value, w.Value(o))
	} else {
		same(t.value, w.Value(o))
	}
}

type fixedRoot gccore.Ref

func (r fixedRoot) Get() gccore.Ref { return gccore.Ref(r) }

func (w *weakMachine) compareTable(t *thing, o gccore.Ref, same func(*gctest.Node, gccore.Word)) {
	expect(w.Len(o) == len(t.edges), t, "it has the wrong length")
	i := 0
	for k, v := range w.Entries(fixedRoot(o)) {
		key, value := t.entry(t.edges[i])
		same(key, k)
		same(value, v)
		found, _ := w.Lookup(o, k)
		same(value, found)
		i++
	}
	expect(i == len(t.edges), t, "it lost entries")
}

func (w *weakMachine) compareInMaps(t *thing, r *mapReference, same func(*gctest.Node, gccore.Ref)) {
	expect(r.enqueued == t.enqueued, t, "it was enqueued too often or too seldom")
	if t.queue != nil {
		same(t.queue.node, r.strong[0])
	}
	for i, e := range t.edges {
		same(e.Referent, r.referents[i])
		same(e.Value, r.values[i])
	}
}
