package container_test

import (
	"fmt"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/gccore/object"
)

// A cursor in an object's payload makes an iterator like that of JavaScript's Map.
func ExampleCursor() {
	heap := must(gccore.New(gccore.Options{}))
	defer heap.Close()
	values := gccore.Encoding{Mask: 1} // odd words are no references
	tables := must(container.NewTables(heap, values, nil))
	iterators := must(heap.Define(gccore.LayoutSpec{Name: "iterator", Slots: 1, Bytes: 16}))
	m := must(heap.NewMutator("main"))
	defer m.Close()

	table := m.Root(must(tables.NewTable(m)))
	iterator := m.Root(must(m.Alloc(iterators)))
	m.Store(iterator.Get(), 0, table.Get())
	advance := func(it gccore.Ref) {
		cursor := (*container.Cursor)(object.Payload[uint64](it))
		fmt.Println(tables.Next(it.Get(0), cursor))
	}

	check(tables.Put(m, table.Get(), 1, 11))
	check(tables.Put(m, table.Get(), 3, 33))
	advance(iterator.Get())
	tables.Delete(table.Get(), 1)
	tables.Delete(table.Get(), 3)
	check(tables.Put(m, table.Get(), 5, 55))
	check(m.Collect())
	advance(iterator.Get())
	advance(iterator.Get())
	// Output:
	// 1 11 true
	// 5 55 true
	// 0 0 false
}
