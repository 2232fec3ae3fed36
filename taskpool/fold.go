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
	b := folding[A]{start: start, add: add}
	call(on, 0, n, rangeGrain(n, poolOf(on).width()), &b)
	total := b.first.acc
	if b.made != nil {
		for p := range b.made.All() {
			total = merge(total, p.acc)
		}
	}
	return total
}

type partial[A any] struct {
	acc     A
	started bool
}

// A folding holds the accumulators of one Fold. A Scratch costs more than a small fold
// does, so there is none until a second worker comes.
type folding[A any] struct {
	start func() A
	add   func(w *Worker, acc A, lo, hi int) A

	owner  atomic.Pointer[Worker] // of first
	first  partial[A]
	others atomic.Pointer[Scratch[partial[A]]]
	// Made is others again, for Fold to read at the end. An atomic load there would make
	// Fold's own folding escape to the heap.
	made *Scratch[partial[A]]
}

func (b *folding[A]) run(w *Worker, lo, hi int) int {
	p := b.partialOf(w)
	if !p.started {
		*p = partial[A]{b.start(), true}
	}
	p.acc = b.add(w, p.acc, lo, hi)
	return hi
}

func (b *folding[A]) partialOf(w *Worker) *partial[A] {
	if owner := b.owner.Load(); owner == w || owner == nil && b.owner.CompareAndSwap(nil, w) {
		return &b.first
	}
	if b.others.Load() == nil {
		if s := new(Scratch[partial[A]]); b.others.CompareAndSwap(nil, s) {
			b.made = s
		}
	}
	return b.others.Load().Get(w)
}
