package taskpool

// blocks cut a range into equal parts whose bounds do not depend on scheduling, for
// algorithms that pass over it twice.
type blocks struct{ n, size int }

func (b blocks) count() int { return (b.n + b.size - 1) / b.size }

// each calls body in parallel for each block.
func (b blocks) each(on Runner, body func(block, lo, hi int)) {
	For(on, b.count(), func(w *Worker, first, end int) {
		for block := first; block < end; block++ {
			lo := block * b.size
			body(block, lo, lo+min(b.size, b.n-lo))
			w.spend(b.size)
		}
	})
}
