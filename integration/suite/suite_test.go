package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

func TestSuite(t *testing.T) {
	for _, tr := range trials() {
		t.Run(tr.name, func(t *testing.T) {
			if err := tr.watch(cmp.Or(*firstSeed, 1), *patience); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// trials returns the whole suite. A short run takes one style of enqueuing in turn
// for each trial of a plan.
func trials() (all []trial) {
	styles := []string{gctest.Slots: "slots", gctest.Objects: "objects", gctest.Mixed: "mixed"}
	turn := 0
	add := func(name string, plans []gccore.Plan, run func(setting)) {
		for _, plan := range plans {
			turn++
			for style := gctest.Slots; style <= gctest.Mixed; style++ {
				if testing.Short() && (turn+int(style))%3 != 0 {
					continue
				}
				name := fmt.Sprintf("%s/%v/%s", name, plan, styles[style])
				all = append(all, trial{name, func(seed uint64) { run(setting{nil, plan, style, chance(seed, name)}) }})
			}
		}
	}
	collecting := []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace}
	every := append(slices.Clip(collecting), gccore.NoGC)
	for _, system := range systems {
		on := func(run func(setting)) func(setting) {
			return func(s setting) { system.lend(func(tasks taskapi.TaskSystem) { s.tasks = tasks; run(s) }) }
		}
		add("program/"+system.name, every, on(randomProgram))
		add("load/"+system.name, every, on(jobsOnGoroutines))
	}
	add("workers-as-mutators/one", collecting, func(s setting) { everyWorkerAMutator(s, 1) })
	add("workers-as-mutators/three", collecting, func(s setting) { everyWorkerAMutator(s, 3) })
	add("many-heaps", collecting[:1], manyHeapsOnOnePool)
	add("clones", collecting[:1], clonesOnOnePool)
	add("close-pool", collecting, closePoolUnderLoad)
	add("close-heap", collecting, closeHeapUnderLoad)
	return append(all, trial{"limit", someHog})
}

// chance gives a trial the same numbers whether it runs alone or with the others.
func chance(seed uint64, name string) *rand.Rand {
	h := fnv.New64()
	h.Write([]byte(name))
	return rand.New(rand.NewPCG(seed, h.Sum64()))
}

// crowd returns a visit for each job.
func (w *world) crowd() (visits []func()) {
	for _, job := range jobs {
		seed := w.random.Uint64()
		visits = append(visits, func() { w.visit(seed, job) })
	}
	return visits
}

func jobsOnGoroutines(s setting) {
	w := newWorld(s, s.options())
	defer w.heap.Close()
	together(w.crowd()...)
	w.audit()
	// With the cache gone there is room for helpers. The first launch only counts threads.
	w.visit(0, func(g *guest) { check(g.Collect()); check(g.Collect()) })
	parallel := w.collects() && taskapi.ThreadCount(s.tasks) > 1
	expect(!parallel || w.helpers.launches.Load() > 1, "the collector never used the task system")
}

// everyWorkerAMutator leaves the pool no thread to spare for collections or kernels.
func everyWorkerAMutator(s setting, workers int) {
	withPool(workers, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		w := newWorld(s, s.options())
		defer w.heap.Close()
		var arrived sync.WaitGroup
		arrived.Add(p.Threads())
		meet := func(g *guest) { arrived.Done(); g.Blocking(arrived.Wait) }
		group, _ := taskpool.NewGroup(context.Background(), p)
		for i := range p.Threads() {
			seed, share := s.random.Uint64(), len(jobs)/p.Threads()
			group.Go(func(*taskpool.Worker) error {
				w.visit(seed, append([]func(*guest){meet}, jobs[i*share:][:share]...)...)
				return nil
			})
		}
		check(group.Wait())
		w.audit()
	})
}

// manyHeapsOnOnePool opens, loads and closes heaps of every plan in nested loops.
func manyHeapsOnOnePool(s setting) {
	withPool(3, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		seed := s.random.Uint64()
		taskpool.Each(p, make([]setting, 12), func(worker *taskpool.Worker, i int, own *setting) {
			*own = setting{s.tasks, gccore.Plan(i) % gccore.NoGC, s.enqueuing, rand.New(rand.NewPCG(seed, uint64(i)))}
			w := newWorld(*own, own.options())
			defer w.heap.Close()
			taskpool.Each(worker, w.crowd(), func(_ *taskpool.Worker, _ int, visit *func()) { (*visit)() })
			w.audit()
		})
	})
}

// underLoad runs the jobs on a pool, and calls upset after one of their first few
// collections, while they are still at work.
func underLoad(s setting, upset func(*world, *taskpool.Pool), judge func(w *world, errs []error)) {
	withPool(3, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		var left atomic.Int64
		due := make(chan struct{}, 2)
		o := s.options()
		o.OnCollect = func(gccore.CollectionStats) {
			if left.Add(-1) == 0 {
				due <- struct{}{}
			}
		}
		w := newWorld(s, o)
		defer w.heap.Close()
		left.Store(1 + s.random.Int64N(6))
		var errs []error
		together(func() {
			errs = taskpool.Map(p, w.crowd(), func(_ *taskpool.Worker, visit func()) error { return catch(visit) })
			due <- struct{}{} // in case they all failed first
		}, func() {
			<-due
			upset(w, p)
		})
		judge(w, errs)
	})
}

// closePoolUnderLoad expects kernels and collections to go on, on their callers.
func closePoolUnderLoad(s setting) {
	underLoad(s, func(_ *world, p *taskpool.Pool) { p.Close() }, func(w *world, errs []error) {
		check(errors.Join(errs...))
		together(w.crowd()...)
		w.audit()
	})
}

// closeHeapUnderLoad expects ErrClosed and nothing worse, and a pool that still works.
func closeHeapUnderLoad(s setting) {
	underLoad(s, func(w *world, _ *taskpool.Pool) { w.heap.Close() }, func(w *world, errs []error) {
		check(errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, gccore.ErrClosed) })...))
		stats := w.heap.Stats()
		expect(stats.Committed == 0 && stats.Charged == 0, "a closed heap kept memory")
		jobsOnGoroutines(w.setting)
	})
}
