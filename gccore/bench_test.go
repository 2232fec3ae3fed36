package gccore_test

import (
	"fmt"
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
)

// BenchmarkPlans allocates short-lived trees beside a long-lived one, at two sizes
// sixteen times apart. The time for a node should hardly depend on the size.
func BenchmarkPlans(b *testing.B) {
	for _, plan := range collectingPlans {
		for delegate, name := range []string{"plan", "table"} {
			for _, depth := range []int{17, 21} {
				b.Run(fmt.Sprintf("%v/%s/depth=%d", plan, name, depth), func(b *testing.B) {
					f := newFixture(b, gccore.Options{Plan: plan, Delegate: gccore.Delegate(delegate)})
					f.Root(f.newTree(f.node, depth))
					round := func() {
						for range 1 << (depth - 8) {
							f.newTree(f.node, 10)
						}
					}
					round()
					for b.Loop() {
						round()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N<<(depth+3)), "ns/node")
				})
			}
		}
	}
}

// BenchmarkCalls times each public call, with the collections that it brings on,
// beside n live objects that each have a Global and a Go value.
func BenchmarkCalls(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		f := newFixture(b, gccore.Options{})
		host := must(gccore.DefineHost(f.heap, gccore.HostSpec[int]{Name: "int"}))
		var global *gccore.Global
		for i := range n {
			global = must(f.NewGlobal(must(host.Wrap(f.Mutator, i, 0))))
		}
		array, node := f.Root(must(f.AllocSized(f.node, n, 0))), f.Root(f.newNode(0))
		for _, c := range []struct {
			name string
			call func(i int)
		}{
			{"Alloc", func(int) { must(f.Alloc(f.node)) }},
			{"AllocSized/100B", func(int) { must(f.AllocSized(f.node, 0, 100)) }},
			{"AllocSized/4KiB", func(int) { must(f.AllocSized(f.node, 0, 4<<10)) }},
			{"AllocSized/100KiB", func(int) { must(f.AllocSized(f.node, 0, 100<<10)) }},
			{"AllocSized/4MiB", func(int) { must(f.AllocSized(f.node, 0, 4<<20)).Bytes()[0] = 1 }},
			{"Store/small", func(int) { f.Store(node.Get(), 0, node.Get()) }},
			{"Store/large", func(i int) { o := f.newNode(0); f.Store(array.Get(), i%n, o) }},
			{"CopySlots/100", func(i int) { f.CopySlots(array.Get(), i%(n-100), array.Get(), 0, 100) }},
			{"Payload", func(i int) { object.Payload[int](node.Get())[0] = i }},
			{"Hash", func(int) { gccore.Hash(f.newNode(0)) }},
			{"Root", func(int) { s := f.Scope(); f.Root(gccore.Nil); s.Close() }},
			{"NewGlobal", func(int) { must(f.NewGlobal(node.Get())).Release() }},
			{"Pin", func(int) { check(f.Pin(node.Get())); f.Unpin(node.Get()) }},
			{"Wrap", func(i int) { must(host.Wrap(f.Mutator, i, 0)) }},
			{"Value", func(int) { host.Value(global.Get()) }},
			{"Charge", func(int) { check(f.Charge(64)); f.heap.Uncharge(64) }},
			{"Safepoint", func(int) { f.Safepoint() }},
			{"Blocking", func(int) { f.Blocking(func() {}) }},
			{"NewMutator", func(int) { must(f.heap.NewMutator("")).Close() }},
			{"Stats", func(int) { f.heap.Stats() }},
			{"CollectNursery", func(int) { check(f.CollectNursery()) }},
			{"Collect", func(int) { check(f.Collect()) }},
			{"Walk", func(int) { check(f.Walk(func(gccore.Ref) {})) }},
			{"New", func(int) {
				h := must(gccore.New(gccore.Options{}))
				m := must(h.NewMutator(""))
				must(m.Alloc(must(h.Define(gccore.LayoutSpec{}))))
				m.Close()
				h.Close()
			}},
		} {
			b.Run(fmt.Sprintf("%s/n=%d", c.name, n), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					c.call(i)
				}
			})
		}
	}
}
