package taskpool_test

import "example.com/weft.git/taskpool"

func fib(w *taskpool.Worker, n int) int {
	if n < 2 {
		return n
	}
	a, b := taskpool.Fork(w, fib, n-1, n-2)
	return a + b
}

func fibByJoin(w *taskpool.Worker, n int) int {
	if n < 2 {
		return n
	}
	var a, b int
	taskpool.Join(w,
		func(w *taskpool.Worker) { a = fibByJoin(w, n-1) },
		func(w *taskpool.Worker) { b = fibByJoin(w, n-2) })
	return a + b
}

func sum(on taskpool.Runner, s []float64) float64 {
	return taskpool.Reduce(on, len(s), func(_ *taskpool.Worker, lo, hi int) (total float64) {
		for _, v := range s[lo:hi] {
			total += v
		}
		return total
	}, func(a, b float64) float64 { return a + b })
}

// spawnTree adds n tasks to g, each of which but the first is added by another.
func spawnTree(g *taskpool.Group, n int, visit func()) {
	if n > 0 {
		g.Go(func(*taskpool.Worker) error {
			visit()
			spawnTree(g, n/2, visit)
			spawnTree(g, (n-1)/2, visit)
			return nil
		})
	}
}
