package taskpool

import "sync/atomic"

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
	if n <= 0 {
		return start()
	}
	var all partials[A]
	For(on, n, func(w *Worker, lo, hi int) {
		p := all.of(w)
		if !p.started {
			*p = partial[A]{start(), true}
		}
		p.acc = add(w, p.acc, lo, hi)
	})
	total := all.first.acc
	if others := all.others.Load(); others != nil {
		for p := range others.All() {
			total = merge(total, p.acc)
		}
	}
	return total
}

type partial[A any] struct {
	acc     A
	started bool
}

// partials are the accumulators of one Fold. A Scratch costs more than a small fold
// does, so there is none until a second worker comes.
type partials[A any] struct {
	owner  atomic.Pointer[Worker] // of first
	first  partial[A]
	others atomic.Pointer[Scratch[partial[A]]]
}

func (p *partials[A]) of(w *Worker) *partial[A] {
	if owner := p.owner.Load(); owner == w || owner == nil && p.owner.CompareAndSwap(nil, w) {
		return &p.first
	}
	if p.others.Load() == nil {
		p.others.CompareAndSwap(nil, new(Scratch[partial[A]]))
	}
	return p.others.Load().Get(w)
}
