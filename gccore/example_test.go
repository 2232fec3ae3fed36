package gccore_test

import (
	"fmt"
	"log"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

func Example() {
	heap, err := gccore.New(gccore.Options{Limit: 1 << 20})
	if err != nil {
		log.Panic(err)
	}
	defer heap.Close()
	node, _ := heap.Define(gccore.LayoutSpec{Name: "node", Slots: 1, Bytes: 8})
	m, _ := heap.NewMutator("main")
	defer m.Close()

	// Allocate 24 MB of nodes in a heap of 1 MiB, and keep one in a thousand.
	defer m.Scope().Close()
	list := m.Root(gccore.Nil)
	for i := range int64(1_000_000) {
		n, err := m.Alloc(node) // may collect, and move the list
		if err != nil {
			log.Panic(err)
		}
		object.Payload[int64](n)[0] = i
		if i%1000 == 0 {
			n.Init(0, list.Get())
			list.Set(n)
		}
	}

	var sum int64
	for n := list.Get(); n != gccore.Nil; n = n.Get(0) {
		sum += object.Payload[int64](n)[0]
	}
	fmt.Println(sum)
	// Output: 499500000
}
