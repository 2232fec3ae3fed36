package taskpool

// blocks cut a range into equal parts whose bounds do not depend on scheduling, for
// algorithms that pass over it twice.
type blocks struct{ n, size int }

// cheapBlock is for a pass that takes about a nanosecond an element. Less than this costs more to
// move to another core's cache than to finish where it is.
const cheapBlock = 1 << 14

func (b blocks) count() int { return (b.n + b.size - 1) / b.size }

func (b blocks) bounds(block int) (lo, hi int) {
	lo = block * b.size
	return lo, lo + min(b.size, b.n-lo)
}

// each calls body in parallel for each block.
func (b blocks) each(on Runner, body func(w *Worker, block, lo, hi int)) {
	For(on, b.count(), func(w *Worker, first, end int) {
		for block := first; block < end; block++ {
			lo, hi := b.bounds(block)
			body(w, block, lo, hi)
			w.spend(b.size)
		}
	})
}
