package refproc

import (
	"errors"
	"fmt"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/refproc/process"
)

// A Weakness says which words of a table do not keep their objects alive. An entry goes when
// one of those dies. A string of [Options.Strings] is held strongly, since an equal one could be made
// again. Only [LongWeakValues] lets strings die.
type Weakness uint8

// The weaknesses.
const (
	// NotWeak is that of a new table.
	NotWeak Weakness = iota
	// WeakKeys makes each entry an ephemeron, so a value that refers to its key does not keep it alive.
	WeakKeys
	// WeakValues removes an entry before its value's finalizer can revive it.
	WeakValues
	// WeakKeysAndValues is both of those, and is WeakKeys|WeakValues.
	WeakKeysAndValues
	// LongWeakValues is for interning. An entry keeps its key alive while its value lives, and outlasts
	// the value's finalization, so an object that is revived stays the only one.
	LongWeakValues
)

// SetWeakness changes a table in place, whatever it holds. Its order and its cursors stay as they
// are. It may collect.
func (p *Processor) SetWeakness(m *gccore.Mutator, table gccore.Ref, w Weakness) error {
	if w > LongWeakValues {
		return fmt.Errorf("refproc: there is no weakness %d", w)
	}
	return p.custody.Transfer(m, table, int(w))
}

// WeaknessOf returns the weakness of a table.
func (p *Processor) WeaknessOf(table gccore.Ref) Weakness { return Weakness(p.custody.Of(table)) }

// NewWeakKeyTable returns an empty table with [WeakKeys]. It may collect.
func (p *Processor) NewWeakKeyTable(m *gccore.Mutator) (gccore.Ref, error) {
	return p.newWeakTable(m, WeakKeys)
}

// NewWeakValueTable returns an empty table with [LongWeakValues], for interning. It may collect.
func (p *Processor) NewWeakValueTable(m *gccore.Mutator) (gccore.Ref, error) {
	return p.newWeakTable(m, LongWeakValues)
}

// newWeakTable may collect.
func (p *Processor) newWeakTable(m *gccore.Mutator, w Weakness) (gccore.Ref, error) {
	if err := p.admit(m); err != nil {
		return gccore.Nil, err
	}
	table, err := p.NewTable(m)
	if err != nil {
		return gccore.Nil, err
	}
	defer m.Scope().Close()
	root := m.Root(table)
	err = p.SetWeakness(m, table, w)
	return root.Get(), err
}

func (p *Processor) defineTables(strings *container.Strings) (err error) {
	if p.Tables, err = container.NewTables(p.heap, p.words.Encoding, strings); err != nil {
		return err
	}
	define := func(spec Spec) *process.Kind {
		k, failure := p.core.Define(spec)
		err = errors.Join(err, failure)
		return k
	}
	entries := func(spec Spec) pageKind {
		spec.Len = func(page gccore.Ref) int { return container.Page(page).Len() }
		spec.Cap = func(page gccore.Ref) int { return container.Page(page).Cap() }
		full := spec
		full.Collected = func(c trace.Collection, page gccore.Ref) { p.custody.Trim(c, container.Page(page)) }
		return pageKind{define(spec), define(full)}
	}

	// The keys are one Field and the values another. With Strings, each is split in two: its strings,
	// which are held strongly, and its other words.
	keys, values := &column{p.words.Encoding, container.Keys}, &column{p.words.Encoding, container.Values}
	var mortalKeys, mortalValues, stringKeys, stringValues Field = keys, values, nil, nothing{}
	if strings != nil {
		mortalKeys, stringKeys = &columnPart{*keys, false}, &columnPart{*keys, true}
		mortalValues, stringValues = &columnPart{*values, false}, &columnPart{*values, true}
	}
	weakValues := entries(Spec{Strength: Weak, Referent: mortalValues})
	care := func(kinds ...pageKind) container.Custodian { return &custodian{p, kinds} }
	custodians := [...]container.Custodian{
		WeakKeys:          care(entries(Spec{Strength: Ephemeron, Referent: mortalKeys, Value: values, Strong: stringKeys})),
		WeakValues:        care(weakValues, entries(Spec{Strength: Ephemeron, Referent: nothing{}, Value: stringValues, Strong: keys})),
		WeakKeysAndValues: care(weakValues, entries(Spec{Strength: Ephemeron, Referent: mortalKeys, Value: stringValues, Strong: stringKeys})),
		LongWeakValues:    care(entries(Spec{Strength: Ephemeron, Referent: values, Value: keys})),
	}
	p.custody = container.NewCustody(p.Tables, custodians[WeakKeys:]...)
	return err
}

// A pageKind keeps pages of the full size apart. Each full collection offers all of those to Trim, and
// must not take time for the many small tables that a program may have.
type pageKind struct{ small, full *process.Kind }

func (k pageKind) of(page container.Page) *process.Kind {
	if page.Cap() == container.PageEntries {
		return k.full
	}
	return k.small
}

// A custodian looks after the pages of one weakness, as holders of one or two kinds.
type custodian struct {
	p     *Processor
	kinds []pageKind
}

func (c *custodian) Price() (bytes int) {
	for _, k := range c.kinds {
		bytes += k.small.Price()
	}
	return bytes
}

func (c *custodian) Adopt(mutator int, page container.Page) {
	for _, k := range c.kinds {
		k.of(page).Register(mutator, gccore.Ref(page))
	}
}

func (c *custodian) Touch(mutator int, page container.Page, i int) {
	if c.p.matters(*page.At(container.Keys, i)) || c.p.matters(*page.At(container.Values, i)) {
		for _, k := range c.kinds {
			k.of(page).Touch(mutator, gccore.Ref(page), i)
		}
	}
}

// A column is the keys or the values of a page, as a [Field].
type column struct {
	gccore.Encoding
	which container.Column
}

func (c *column) Get(page gccore.Ref, i int) gccore.Ref {
	return c.Unbox(*container.Page(page).At(c.which, i))
}

func (c *column) Set(page gccore.Ref, i int, now gccore.Ref) {
	w := container.Page(page).At(c.which, i)
	*w = w.WithRef(now)
}

func (*column) Clear(page gccore.Ref, i int) { container.Page(page).Remove(i) }

// A columnPart is the strings of a column, or else its other words.
type columnPart struct {
	column
	strings bool
}

func (c *columnPart) Get(page gccore.Ref, i int) gccore.Ref {
	if container.Page(page).IsString(c.which, i) != c.strings {
		return gccore.Nil
	}
	return c.column.Get(page, i)
}

// nothing is a [Field] that holds no references.
type nothing struct{}

func (nothing) Get(gccore.Ref, int) gccore.Ref  { return gccore.Nil }
func (nothing) Set(gccore.Ref, int, gccore.Ref) {}
func (nothing) Clear(gccore.Ref, int)           {}
