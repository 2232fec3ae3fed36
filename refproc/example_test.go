package refproc_test

import (
	"fmt"
	"hash/maphash"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

func Example() {
	heap, _ := gccore.New(gccore.Options{})
	defer heap.Close()
	file, _ := heap.Define(gccore.LayoutSpec{Name: "file", Bytes: 1})
	refs, _ := refproc.New(heap, refproc.Options{})
	m, _ := heap.NewMutator("main")
	defer m.Close()

	defer m.Scope().Close()
	root := func(o gccore.Ref, _ error) gccore.Local { return m.Root(o) }
	queue, f := root(refs.NewQueue(m, refproc.InOrder)), root(m.Alloc(file))
	f.Get().Bytes()[0] = 3
	weak := root(refs.NewReference(m, refproc.Weak, gccore.Word(f.Get())))
	_, _ = refs.AddFinalizer(m, gccore.Word(f.Get()), queue.Get(), 0)

	f.Set(gccore.Nil)
	_ = m.Collect()
	_, alive := refs.Get(weak.Get())
	fmt.Println("alive:", alive)
	for notice := range refs.Drain(queue) {
		fmt.Println("closing file", notice.Object.Ref().Bytes()[0])
	}
	// Output:
	// alive: false
	// closing file 3
}

// A weak-value table interns symbols for as long as they are in use.
func ExampleProcessor_Find() {
	heap := must(gccore.New(gccore.Options{}))
	defer heap.Close()
	symbol := must(heap.Define(gccore.LayoutSpec{Name: "symbol"}))
	refs := must(refproc.New(heap, refproc.Options{}))
	m := must(heap.NewMutator("main"))
	defer m.Close()

	defer m.Scope().Close()
	table, seed := m.Root(must(refs.NewWeakValueTable(m))), maphash.MakeSeed()
	intern := func(name string) gccore.Ref {
		hash := maphash.String(seed, name)
		if w, ok := refs.Find(table.Get(), hash, func(w gccore.Word) bool { return string(w.Ref().Bytes()) == name }); ok {
			return w.Ref()
		}
		defer m.Scope().Close()
		s := m.Root(must(m.AllocSized(symbol, 0, len(name))))
		copy(s.Get().Bytes(), name)
		check(refs.Add(m, table.Get(), hash, gccore.Word(s.Get())))
		return s.Get()
	}

	kept := m.Root(intern("lambda"))
	intern("scratch")
	check(m.Collect())
	again := intern("lambda")
	fmt.Println(refs.Len(table.Get()), again == kept.Get())
	// Output: 1 true
}

// inPayload is the weak places of an object: the words of its payload.
type inPayload struct{}

func (inPayload) Get(o gccore.Ref, i int) gccore.Ref      { return o.PayloadWord(i).Ref() }
func (inPayload) Set(o gccore.Ref, i int, now gccore.Ref) { *o.PayloadWord(i) = gccore.Word(now) }
func (inPayload) Clear(o gccore.Ref, i int)               { *o.PayloadWord(i) = 0 }

// A runtime's own weak pair, whose first half is weak and whose second is strong.
func ExampleProcessor_Define() {
	heap := must(gccore.New(gccore.Options{}))
	defer heap.Close()
	pair := must(heap.Define(gccore.LayoutSpec{Name: "weak pair", Slots: 1, Bytes: 8}))
	refs := must(refproc.New(heap, refproc.Options{}))
	pairs := must(refs.Define(refproc.Spec{Strength: refproc.Weak, Referent: inPayload{}}))
	m := must(heap.NewMutator("main"))
	defer m.Close()

	defer m.Scope().Close()
	p := m.Root(must(m.Alloc(pair)))
	check(pairs.Register(m, p.Get()))

	first := must(m.Alloc(pair))
	inPayload{}.Set(p.Get(), 0, first)
	pairs.Touch(m, p.Get(), 0)

	check(m.Collect())
	fmt.Println(inPayload{}.Get(p.Get(), 0) == gccore.Nil)
	// Output: true
}
