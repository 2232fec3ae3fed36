package refproc_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

// Each mutator has tables of its own, and all share one queue. Every object gets
// every kind of weakness, and three notices.
func TestMutatorsShareAProcessorUnderStressAndUnderALimit(t *testing.T) {
	const threads = 3
	for _, plan := range collectingPlans {
		for _, c := range []struct {
			name    string
			objects int
			gccore.Options
		}{
			{"stress", scaled(24, 8), gccore.Options{Debug: gccore.Debug{Every: 1, Move: true, Poison: true, Verify: true}}},
			{"limit", scaled(10_000, 1000), gccore.Options{Limit: 2 << 20}},
		} {
			t.Run(fmt.Sprint(plan, ",", c.name), func(t *testing.T) {
				c.Plan, c.Tasks = plan, fourWorkers()
				v := newVM(t, c.Options)
				queue := must(v.m.NewGlobal(must(v.NewQueue(v.m, refproc.InOrder))))
				v.collect()
				idle := v.heap.Stats().Charged

				notices := make([][3]atomic.Int32, threads*c.objects)
				take := func(v *vm) {
					for n := range v.Drain(queue) {
						if n.Cause == refproc.Revived {
							assert.EqualValues(t, n.Value, v.number(n.Object))
						}
						notices[n.Value][n.Cause].Add(1)
					}
				}
				v.m.Blocking(func() {
					var wg sync.WaitGroup
					for thread := range threads {
						wg.Go(func() {
							v := v.onThread()
							defer v.m.Close()
							v.churn(queue, thread*c.objects, c.objects, take)
						})
					}
					wg.Wait()
				})
				for range 3 {
					v.collect()
					take(v)
				}
				for i := range notices {
					for cause := range notices[i] {
						require.EqualValues(t, 1, notices[i][cause].Load(), "object %d, cause %d", i, cause)
					}
				}
				v.collect()
				assert.InDelta(t, idle, v.heap.Stats().Charged, 4096, "each list may keep room for a few entries")
			})
		}
	}
}

// churn makes n objects, numbered from first, and keeps the last few alive.
func (v *vm) churn(queue *gccore.Global, first, n int, take func(*vm)) {
	const window = 8
	byKey, byValue := v.keep(v.NewWeakKeyTable(v.m)), v.keep(v.NewWeakValueTable(v.m))
	objects, softs := v.array(window), v.array(window)
	for i := first; i < first+n; i++ {
		scope, id := v.m.Scope(), gccore.Word(i)
		o, value := v.cell(i), v.cell(-i)
		v.store(value, 0, o.Get())
		check(v.Put(v.m, byKey.Get(), o.word(), value.word()))
		check(v.Put(v.m, byValue.Get(), id, o.word()))
		must(v.AddFinalizer(v.m, o.word(), queue.Get(), id))
		must(v.AddCleanup(v.m, o.word(), queue.Get(), id))
		must(v.AddFinalizer(v.m, o.word(), queue.Get(), id)).Cancel()
		// The finalizer revives this reference along with its object.
		weak := v.keep(v.NewQueuedReference(v.m, refproc.Weak, o.word(), queue.Get(), id))
		v.store(o, 0, weak.Get())
		v.store(objects, i%window, o.Get())
		soft := v.reference(refproc.Soft, v.garbage(i))
		v.store(softs, i%window, soft.Get())
		scope.Close()

		for j := max(first, i-window+1); j <= i; j++ {
			key := objects.Get().Word(j % window)
			attached, _ := v.Lookup(byKey.Get(), key)
			named, _ := v.Lookup(byValue.Get(), gccore.Word(j))
			cached := v.read(softs.Get().Word(j % window).Ref())
			if v.number(attached) != -j || named != key || v.read(key.Ref().Word(0).Ref()) != j || cached != j && cached != cleared {
				v.t.Errorf("object %d lost something at step %d", j, i)
				return
			}
		}
		take(v)
	}
}
