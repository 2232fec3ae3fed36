package vmsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/refproc"
)

// Odd words are integers.
var encoding = gccore.Encoding{Mask: 1}

// A weftVM is a heap with default settings. Any error ends the process.
type weftVM struct {
	m             *gccore.Mutator
	strings       *container.Strings
	vectors       *container.Vectors
	tables        *refproc.Processor
	items, arrays *gccore.Layout
}

func newWeftVM() *weftVM {
	heap := must.Get(gccore.New(gccore.Options{}))
	v := &weftVM{m: must.Get(heap.NewMutator("bench")), strings: must.Get(container.NewStrings(heap)), vectors: must.Get(container.NewVectors(heap, encoding))}
	v.tables = must.Get(refproc.New(heap, refproc.Options{Encoding: encoding, Strings: v.strings}))
	v.items = must.Get(heap.Define(gccore.LayoutSpec{Name: "item", Bytes: 16}))
	v.arrays = must.Get(heap.Define(gccore.LayoutSpec{Name: "array", Encoding: encoding}))
	return v
}

// newItem may collect.
func (v *weftVM) newItem(id int) gccore.Word {
	o := must.Get(v.m.Alloc(v.items))
	*o.PayloadWord(0) = gccore.Word(id)
	return gccore.Word(o)
}

func idOf(item gccore.Word) int { return int(*item.Ref().PayloadWord(0)) }

// newArray may collect.
func (v *weftVM) newArray(n int) gccore.Local {
	return v.m.Root(must.Get(v.m.AllocSized(v.arrays, n, 0)))
}

// newItems may collect.
func (v *weftVM) newItems(n int) gccore.Local {
	items := v.newArray(n)
	for i := range n {
		item := v.newItem(i)
		v.m.StoreWord(items.Get(), i, item)
	}
	return items
}

func (v *weftVM) collect() { must.Do(v.m.Collect()) }

// wordKey may collect.
func (v *weftVM) wordKey(i int) gccore.Word {
	if i%2 == 0 {
		return gccore.Word(i<<1 | 1)
	}
	return v.newItem(i)
}

// stringKey returns a string that has not been hashed yet. It may collect.
func (v *weftVM) stringKey(i int) gccore.Word {
	return gccore.Word(must.Get(v.strings.New(v.m, text(i))))
}

type weftMaps struct {
	*weftVM
	keys, equal, values gccore.Local
}

func weftMap(newKey func(v *weftVM, i int) gccore.Word, copies bool) func(n int) job {
	return func(n int) job {
		v := newWeftVM()
		j := &weftMaps{v, v.newArray(n), v.newArray(n), v.newItems(n)}
		prepare := func() {
			for i := range n {
				key := newKey(v, i)
				v.m.StoreWord(j.keys.Get(), i, key)
				if copies {
					key = newKey(v, i)
				}
				v.m.StoreWord(j.equal.Get(), i, key)
			}
			v.collect()
		}
		return job{prepare, j.run}
	}
}

// run may collect.
func (j *weftMaps) run(size int) (sum int) {
	m, tables := j.m, j.tables
	defer m.Scope().Close()
	kept, table := j.newArray(j.keys.Get().Len()/size), m.Root(gccore.Nil)
	for c := range kept.Get().Len() {
		first, at := c*size, 0
		table.Set(must.Get(tables.NewTable(m)))
		m.Store(kept.Get(), c, table.Get())
		for i := first; i < first+size; i++ {
			must.Do(tables.Put(m, table.Get(), j.keys.Get().Word(i), j.values.Get().Word(i)))
		}
		t, equal := table.Get(), j.equal.Get() // nothing more collects
		for range size {
			at = shuffle(at, size)
			value, _ := tables.Lookup(t, equal.Word(first+at))
			sum += idOf(value)
		}
		sum += tables.Len(t)
		for cursor := new(container.Cursor); ; {
			_, value, ok := tables.Next(t, cursor)
			if !ok {
				break
			}
			sum += idOf(value) + 1
		}
		for range size {
			at = shuffle(at, size)
			tables.Delete(t, equal.Word(first+at))
		}
		sum += tables.Len(t)
	}
	return sum
}

func weftIntern(n int) job {
	v, all := newWeftVM(), texts(n)
	m, tables := v.m, v.tables
	return job{v.collect, func(size int) (sum int) {
		defer m.Scope().Close()
		held, table := v.newArray(size), m.Root(gccore.Nil)
		for first, at := 0, 0; first < n; first += size {
			table.Set(must.Get(tables.NewWeakValueTable(m)))
			for i := range size {
				s := must.Get(tables.Intern(m, table.Get(), all[first+i]))
				m.Store(held.Get(), i, s)
			}
			for range size {
				at = shuffle(at, size)
				if s := must.Get(tables.Intern(m, table.Get(), all[first+at])); s == held.Get().Get(at) {
					sum++
				}
			}
		}
		held.Set(gccore.Nil)
		v.collect()
		return sum + tables.Len(table.Get())
	}}
}

func weftAppend(n int) job {
	v := newWeftVM()
	m, vectors, items := v.m, v.vectors, v.newItems(n)
	return job{v.collect, func(size int) (sum int) {
		defer m.Scope().Close()
		kept, vector := v.newArray(n/size), m.Root(gccore.Nil)
		for c := range n / size {
			vector.Set(must.Get(vectors.New(m)))
			m.Store(kept.Get(), c, vector.Get())
			for i := c * size; i < (c+1)*size; i++ {
				must.Do(vectors.Push(m, vector.Get(), items.Get().Word(i)))
			}
			for i := range vectors.Len(vector.Get()) {
				sum += idOf(vectors.At(vector.Get(), i))
			}
		}
		return sum
	}}
}
