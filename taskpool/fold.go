package taskpool

// Fold gathers ranges that cover 0 to n once into one accumulator for each worker,
// and merges those. Use it where an accumulator is costly to make or to merge, such
// as a histogram or a map. Start makes an empty one. Add and merge may change and
// return the first that they are given. If n is zero or less, Fold returns start().
//
// Which ranges share an accumulator, and in what order, depends on scheduling. So
// the result is the same on every run only if order does not matter, as with
// counts, sets and maxima. Where it does, as with concatenation or a floating-point
// sum, use [Reduce].
func Fold[A any](on Runner, n int, start func() A, add func(w *Worker, acc A, lo, hi int) A, merge func(into, from A) A) A {
	type partial struct {
		acc     A
		started bool
	}
	var partials Scratch[partial]
	For(on, n, func(w *Worker, lo, hi int) {
		p := partials.Get(w)
		if !p.started {
			*p = partial{start(), true}
		}
		p.acc = add(w, p.acc, lo, hi)
	})
	var total partial
	for p := range partials.All() {
		if total.started {
			total.acc = merge(total.acc, p.acc)
		} else {
			total = *p
		}
	}
	if !total.started {
		return start()
	}
	return total.acc
}
