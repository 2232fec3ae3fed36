package refproc_test

import (
	"errors"
	"fmt"
	"log"
	"strconv"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc"
)

// Zero is nil, odd words are integers, and the other words are references.
var values = gccore.Encoding{Mask: 1}

type value = gccore.Word

func integer(n int) value { return value(n<<1 | 1) }

type lua struct {
	m       *gccore.Mutator
	strings *container.Strings
	vectors *container.Vectors
	tables  *refproc.Processor
	names   gccore.Local // the table that interns them
}

func newLua(heap *gccore.Heap) (*lua, error) {
	l := &lua{}
	var errs [4]error
	l.strings, errs[0] = container.NewStrings(heap)
	l.vectors, errs[1] = container.NewVectors(heap, values)
	l.tables, errs[2] = refproc.New(heap, refproc.Options{Encoding: values, Strings: l.strings})
	if l.m, errs[3] = heap.NewMutator("lua"); errors.Join(errs[:]...) != nil {
		return nil, errors.Join(errs[:]...)
	}
	names, err := l.tables.NewWeakValueTable(l.m)
	l.names = l.m.Root(names)
	return l, err
}

// name returns the one string with this text.
func (l *lua) name(text string) (value, error) {
	s, err := l.tables.Intern(l.m, l.names.Get(), text)
	return value(s), err
}

// join is table.concat, for a vector of strings and integers.
func (l *lua) join(vector gccore.Ref) (value, error) {
	defer l.m.Scope().Close()
	parts := l.m.Root(vector)
	b, err := l.strings.NewBuilder(l.m)
	builder := l.m.Root(b)
	for i := 0; err == nil && i < l.vectors.Len(parts.Get()); i++ {
		if v := l.vectors.At(parts.Get(), i); v&1 != 0 {
			err = l.strings.Write(l.m, builder.Get(), strconv.Itoa(int(v)>>1))
		} else {
			err = l.strings.Append(l.m, builder.Get(), v.Ref())
		}
	}
	if err != nil {
		return 0, err
	}
	s, err := l.strings.Build(l.m, builder.Get())
	return value(s), err
}

// set is t[key] = v.
func (l *lua) set(t gccore.Ref, key, v value) error {
	if v == 0 {
		l.tables.Delete(t, key)
		return nil
	}
	return l.tables.Put(l.m, t, key, v)
}

// next gives nil for a key at the end.
func (l *lua) next(t gccore.Ref, last value) (key, v value, err error) {
	if last == 0 {
		key, v, _ = l.tables.First(t)
	} else {
		key, v, _, err = l.tables.After(t, last)
	}
	return key, v, err
}

// setMode is for a metatable's __mode.
func (l *lua) setMode(t gccore.Ref, mode string) error {
	modes := map[string]refproc.Weakness{"k": refproc.WeakKeys, "v": refproc.WeakValues, "kv": refproc.WeakKeysAndValues}
	return l.tables.SetWeakness(l.m, t, modes[mode])
}

func Example_collections() {
	heap := must(gccore.New(gccore.Options{Limit: 1 << 20}))
	defer heap.Close()
	l, err := newLua(heap)
	if err != nil {
		log.Panic(err)
	}
	defer l.m.Close()
	t, list := l.m.Root(must(l.tables.NewTable(l.m))), l.m.Root(must(l.vectors.New(l.m)))

	// t = {x1 = 1, lost = {}, kept = list}, where the first key is joined from "x" and 1.
	x := must(l.name("x"))
	check(l.vectors.Push(l.m, list.Get(), x))
	check(l.vectors.Push(l.m, list.Get(), integer(1)))
	key := must(l.join(list.Get()))
	check(l.set(t.Get(), key, integer(1)))
	garbage := l.m.Root(must(l.tables.NewTable(l.m)))
	key = must(l.name("lost"))
	check(l.set(t.Get(), key, value(garbage.Get())))
	key = must(l.name("kept"))
	check(l.set(t.Get(), key, value(list.Get())))
	found, _ := l.tables.LookupText(t.Get(), "x1")
	fmt.Println(found == integer(1))

	// With weak values, one entry goes. The loop clears the others, and collects as it goes.
	check(l.setMode(t.Get(), "v"))
	garbage.Set(gccore.Nil)
	for last := l.m.RootWord(values, 0); ; {
		check(l.m.Collect())
		key, _, err := l.next(t.Get(), last.Get())
		if check(err); key == 0 {
			break
		}
		fmt.Println(string(l.strings.Bytes(key.Ref())))
		last.Set(key)
		check(l.set(t.Get(), key, 0))
	}

	// A guest that adds keys without end meets the limit.
	for i := 0; err == nil; i++ {
		err = l.set(t.Get(), integer(i), integer(i))
	}
	fmt.Println(errors.Is(err, gccore.ErrOutOfMemory))
	// Output:
	// true
	// x1
	// kept
	// true
}
