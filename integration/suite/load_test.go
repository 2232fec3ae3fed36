package suite

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// load returns a function for each job, which runs it on a new mutator.
func (f *fixture) load() (runs []func()) {
	for _, job := range jobs {
		seed := f.random.Uint64()
		runs = append(runs, func() { f.withMutator(seed, job) })
	}
	return runs
}

// jobsOnGoroutines runs the load, and expects the collector to use the task system.
func jobsOnGoroutines(s setting) {
	f := newFixture(s, s.options())
	defer f.heap.Close()
	together(f.load()...)
	f.verify()
	// A nearly full heap may be collected on one thread, so collect again now that the
	// soft cache is gone. The collector's first launch only counts the system's threads.
	f.withMutator(0, func(m *mutator) { must.Do(m.Collect()); must.Do(m.Collect()) })
	parallel := f.collects() && taskapi.ThreadCount(s.tasks) > 1
	expect(!parallel || f.gcTasks.launches.Load() > 1, "the collector never used the task system")
}

// everyWorkerAMutator leaves the pool no thread to spare for collections or kernels.
func everyWorkerAMutator(s setting, workers int) {
	withPool(workers, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		f := newFixture(s, s.options())
		defer f.heap.Close()
		var arrived sync.WaitGroup
		arrived.Add(p.Threads())
		meet := func(m *mutator) { arrived.Done(); m.Blocking(arrived.Wait) }
		group, _ := taskpool.NewGroup(context.Background(), p)
		for i := range p.Threads() {
			seed, share := s.random.Uint64(), len(jobs)/p.Threads()
			group.Go(func(*taskpool.Worker) error {
				f.withMutator(seed, append([]func(*mutator){meet}, jobs[i*share:][:share]...)...)
				return nil
			})
		}
		must.Do(group.Wait())
		f.verify()
	})
}

// manyHeapsOnOnePool opens, loads and closes heaps of every plan in nested loops.
func manyHeapsOnOnePool(s setting) {
	withPool(3, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		seed := s.random.Uint64()
		taskpool.Each(p, make([]setting, 12), func(worker *taskpool.Worker, i int, own *setting) {
			*own = setting{s.tasks, gccore.Plan(i) % gccore.NoGC, s.enqueuing, rand.New(rand.NewPCG(seed, uint64(i)))}
			f := newFixture(*own, own.options())
			defer f.heap.Close()
			taskpool.Each(worker, f.load(), func(_ *taskpool.Worker, _ int, run *func()) { (*run)() })
			f.verify()
		})
	})
}

// underLoad runs the jobs on a pool, and calls disrupt after one of their first few
// collections, while they are still at work. It then passes their errors to judge.
func underLoad(s setting, disrupt func(*fixture, *taskpool.Pool), judge func(f *fixture, errs []error)) {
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
		f := newFixture(s, o)
		defer f.heap.Close()
		left.Store(1 + s.random.Int64N(6))
		var errs []error
		together(func() {
			errs = taskpool.Map(p, f.load(), func(_ *taskpool.Worker, run func()) error { return catch(run) })
			due <- struct{}{} // in case they all failed first
		}, func() {
			<-due
			disrupt(f, p)
		})
		judge(f, errs)
	})
}

// closePoolUnderLoad expects kernels and collections to go on, run by the goroutines
// that start them.
func closePoolUnderLoad(s setting) {
	underLoad(s, func(_ *fixture, p *taskpool.Pool) { p.Close() }, func(f *fixture, errs []error) {
		must.Do(errors.Join(errs...))
		together(f.load()...)
		f.verify()
	})
}

// closeHeapUnderLoad expects ErrClosed and nothing worse, and a pool that still works.
func closeHeapUnderLoad(s setting) {
	underLoad(s, func(f *fixture, _ *taskpool.Pool) { f.heap.Close() }, func(f *fixture, errs []error) {
		must.Do(errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, gccore.ErrClosed) })...))
		stats := f.heap.Stats()
		expect(stats.Committed == 0 && stats.Charged == 0, "a closed heap kept memory")
		jobsOnGoroutines(f.setting)
	})
}
