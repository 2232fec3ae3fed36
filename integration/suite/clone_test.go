package suite

import (
	"errors"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/taskpool"
)

// clonesOnOnePool serves many requests from one image. Some change their clone, and some fill it.
func clonesOnOnePool(s setting) {
	withPool(3, func(p *taskpool.Pool) {
		s.tasks = onPool(p, s.random.Uint64())
		w := newWorld(s, s.options())
		var image *gccore.Image
		w.visit(0, func(g *guest) { image = must(g.Capture(w.ballast.Get())) })
		w.heap.Close()

		options := s.options()
		taskpool.Each(p, make([]struct{}, 48), func(_ *taskpool.Worker, i int, _ *struct{}) {
			options := options
			options.Plan = gccore.Plan(i) % gccore.NoGC
			clone := emptyWorld(setting{s.tasks, options.Plan, s.enqueuing, nil}, options)
			defer clone.heap.Close()
			clone.visit(0, func(g *guest) {
				tree := g.Root(must(g.Restore(image))[0])
				checkTree(tree.Get(), ballastDepth, 1)
				graft := g.newTree(ballastDepth-1, 2)
				g.Store(tree.Get(), 0, graft)
				if i%16 == 0 && s.enqueuing == gctest.Slots {
					err := catch(func() { g.newTree(30, 1) })
					expect(errors.Is(err, gccore.ErrOutOfMemory), "a clone did not run out of memory")
				}
				check(g.Collect())
				checkTree(tree.Get(), ballastDepth, 1)
				g.Store(tree.Get(), 1, gccore.Nil)
			})
		})
	})
}
