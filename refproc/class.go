package refproc

import (
	"cmp"
	"fmt"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc/process"
)

// A Type tells the ready-made objects apart.
type Type uint8

// The types.
const (
	Other         Type = iota // none of this package's
	ReferenceType             // of any of the four strengths
	EphemeronType
	QueueType
	TableType
)

func (t Type) String() string {
	return [...]string{"other", "reference", "ephemeron", "queue", "table"}[t]
}

// The words of a reference or an ephemeron.
const (
	referentWord = 0
	valueWord    = 1 // of an ephemeron
	stampWord    = 1 // of a soft reference
)

// The slots of a reference that has a queue.
const (
	queueSlot = iota // until it is enqueued
	valueSlot
	queuedSlots
)

// A class is one layout of ready-made object.
type class struct {
	layout   *gccore.Layout
	kind     *process.Kind // nil if it has no weak fields
	typ      Type
	strength Strength
}

type classes struct {
	plain, queued [Phantom + 1]*class
	ephemeron     *class
	queues        *gccore.Host[*process.Queue]

	first    object.LayoutID
	byLayout []*class // from first on
}

func (p *Processor) defineClasses() error {
	p.setClass(p.TableID(), &class{typ: TableType})
	var failure error
	define := func(name string, t Type, slots, words int, spec *Spec) *class {
		c, err := p.defineClass(gccore.LayoutSpec{Name: name, Slots: slots, Bytes: 8 * words}, t, spec)
		failure = cmp.Or(failure, err)
		return c
	}
	referent := &referentField{p.words}
	for s, name := range [...]string{Soft: "soft", Weak: "weak", LongWeak: "long weak", Phantom: "phantom"} {
		spec, words := Spec{Strength: Strength(s), Referent: referent}, 1
		if spec.Strength == Soft {
			spec.LastUse, words = lastUse, 2
		}
		p.plain[s] = define(name+" reference", ReferenceType, 0, words, &spec)
		spec.Enqueue, spec.Inert, spec.Spent = enqueueReference, true, wasEnqueued
		p.queued[s] = define("queued "+name+" reference", ReferenceType, queuedSlots, words, &spec)
	}
	p.ephemeron = define("ephemeron", EphemeronType, 0, 2, &Spec{Strength: Ephemeron, Referent: referent, Value: &valueField{p.words}})
	if failure != nil {
		return failure
	}
	queue := gccore.HostSpec[*process.Queue]{Name: "queue"}
	queue.Clone = func(q *process.Queue, _ func(gccore.Ref) gccore.Ref) (*process.Queue, error) { return q.Clone(), nil }
	if p.queues, failure = gccore.DefineHost(p.heap, queue); failure == nil {
		p.setClass(p.queues.ID(), &class{typ: QueueType})
	}
	return failure
}

// defineClass returns a class even if it fails.
func (p *Processor) defineClass(layout gccore.LayoutSpec, t Type, spec *Spec) (*class, error) {
	c := &class{typ: t}
	layout.Encoding = p.words.Encoding
	var err error
	if c.layout, err = p.heap.Define(layout); err != nil {
		return c, err
	}
	p.setClass(c.layout.ID(), c)
	if spec != nil {
		c.strength = spec.Strength
		c.kind, err = p.core.Define(*spec)
	}
	return c, err
}

func (p *Processor) setClass(id object.LayoutID, c *class) {
	if p.byLayout == nil {
		p.first = id
	}
	// Another goroutine may be defining layouts too, which leaves gaps.
	p.byLayout = append(p.byLayout, make([]*class, int(id-p.first)-len(p.byLayout))...)
	p.byLayout = append(p.byLayout, c)
}

var otherClass class

func (p *Processor) classOf(o gccore.Ref) *class {
	if o != gccore.Nil {
		if i := int(o.Layout() - p.first); i < len(p.byLayout) && p.byLayout[i] != nil {
			return p.byLayout[i]
		}
	}
	return &otherClass
}

// expect returns o's class, and panics unless its type is from first to last.
func (p *Processor) expect(o gccore.Ref, first, last Type) *class {
	c := p.classOf(o)
	if c.typ < first || c.typ > last {
		panic(typeError{o, c.typ, first})
	}
	return c
}

// inspect is expect for an object that has not been admitted. Another heap's may well have
// the same layout.
func (p *Processor) inspect(o gccore.Ref, first, last Type) *class {
	if o != gccore.Nil && !p.heap.Owns(o) {
		panic(foreignError(o))
	}
	return p.expect(o, first, last)
}

type typeError struct {
	object    gccore.Ref
	got, want Type
}

func (e typeError) Error() string {
	if e.got == Other {
		return fmt.Sprintf("refproc: %#x is no %v: it is Nil, stale, or not made by this Processor", e.object, e.want)
	}
	return fmt.Sprintf("refproc: %#x is no %v: its type is %v", e.object, e.want, e.got)
}

// TypeOf returns the type of any object of the heap, and Other for Nil.
func (p *Processor) TypeOf(o gccore.Ref) Type { return p.classOf(o).typ }

// StrengthOf returns the strength of a reference or an ephemeron.
func (p *Processor) StrengthOf(r gccore.Ref) Strength {
	return p.inspect(r, ReferenceType, EphemeronType).strength
}
