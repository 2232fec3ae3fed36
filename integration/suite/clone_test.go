package suite

import (
	"errors"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskpool"
)

// clonesOnOnePool restores one image into many heaps at once. Each changes its copy, which
// no other may see, and a few also run out of memory.
func clonesOnOnePool(s setting) {
	withPool(3, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		f := newFixture(s, s.options())
		var image *gccore.Image
		f.withMutator(0, func(m *mutator) { image = must.Get(m.Capture(f.ballast.Get())) })
		f.heap.Close()

		options := s.options()
		taskpool.Each(p, make([]struct{}, 48), func(_ *taskpool.Worker, i int, _ *struct{}) {
			options := options
			options.Plan = gccore.Plan(i) % gccore.NoGC
			clone := emptyFixture(setting{s.tasks, options.Plan, s.enqueuing, nil}, options)
			defer clone.heap.Close()
			clone.withMutator(0, func(m *mutator) {
				tree := m.Root(must.Get(m.Restore(image))[0])
				checkTree(tree.Get(), ballastDepth, 1)
				branch := m.newTree(ballastDepth-1, 2)
				m.Store(tree.Get(), 0, branch)
				if i%16 == 0 && s.enqueuing == gctest.Slots {
					err := catch(func() { m.newTree(30, 1) })
					expect(errors.Is(err, gccore.ErrOutOfMemory), "a clone did not run out of memory")
				}
				must.Do(m.Collect())
				checkTree(tree.Get(), ballastDepth, 1)
				m.Store(tree.Get(), 1, gccore.Nil) // if this reached the image, a later clone would fail
			})
		})
	})
}
