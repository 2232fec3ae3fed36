package refproc_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

// bySize runs an operation on n objects that prepare has set up, and reports the
// time for each object.
func bySize(b *testing.B, o gccore.Options, prepare func(v *vm, objects handle, n int) func()) {
	for _, n := range []int{100, 10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			v := newVM(b, o)
			objects := v.array(n)
			for i := range n {
				v.store(objects, i, must(v.m.AllocSized(v.cells, 0, 0)))
			}
			operation := prepare(v, objects, n)
			for b.Loop() {
				operation()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/object")
		})
	}
}

func (v *vm) tableOf(n int, key func(int) gccore.Word) handle {
	table := v.keep(v.NewWeakKeyTable(v.m))
	for i := range n {
		check(v.Put(v.m, table.Get(), key(i), 0))
	}
	return table
}

func (h handle) slot(i int) gccore.Word { return h.Get().Word(i) }

func BenchmarkPutAndLookup(b *testing.B) {
	for name, key := range map[string]func(handle, int) gccore.Word{
		"objects":  handle.slot,
		"integers": func(_ handle, i int) gccore.Word { return gccore.Word(i) << 12 },
	} {
		b.Run(name, func(b *testing.B) {
			bySize(b, gccore.Options{}, func(v *vm, objects handle, n int) func() {
				return func() {
					defer v.m.Scope().Close()
					table := v.tableOf(n, func(i int) gccore.Word { return key(objects, i) })
					for i := range n {
						v.Lookup(table.Get(), key(objects, i))
					}
				}
			})
		})
	}
}

func BenchmarkCollectATableWhoseKeysAllMove(b *testing.B) {
	bySize(b, gccore.Options{Plan: gccore.SemiSpace}, func(v *vm, objects handle, n int) func() {
		v.tableOf(n, objects.slot)
		return func() { check(v.m.Collect()) }
	})
}

func BenchmarkCollectAShuffledChain(b *testing.B) {
	bySize(b, gccore.Options{}, func(v *vm, objects handle, n int) func() {
		holders := v.array(n)
		for at, i := range rand.New(rand.NewPCG(1, 2)).Perm(n - 1) {
			v.store(holders, at, must(v.NewEphemeron(v.m, objects.slot(i), objects.slot(i+1))))
		}
		objects.Set(objects.slot(0).Ref())
		return func() { check(v.m.Collect()) }
	})
}

func BenchmarkReadSoftReferences(b *testing.B) {
	bySize(b, gccore.Options{}, func(v *vm, objects handle, n int) func() {
		for i := range n {
			v.store(objects, i, must(v.NewReference(v.m, refproc.Soft, objects.slot(i))))
		}
		return func() {
			for i := range n {
				v.Get(objects.slot(i).Ref())
			}
		}
	})
}

func BenchmarkAddAndCancelFinalizers(b *testing.B) {
	bySize(b, gccore.Options{}, func(v *vm, objects handle, n int) func() {
		queue := v.queue(refproc.InOrder)
		return func() {
			for i := range n {
				v.finalize(objects.slot(i), queue).Cancel()
			}
		}
	})
}
