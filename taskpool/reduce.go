package taskpool

import (
	"math"
	"math/bits"
)

const (
	minLeaves = 64
	maxLeaves = 4096
)

// Reduce calls part in parallel with ranges that cover 0 to n once, and merges
// neighbouring results with combine, which should be associative but need not
// commute. If n is zero or less it returns part of the empty range.
//
// The ranges and the order of merging depend on n alone. So the result, even of
// a floating-point sum, is the same on every run and with any number of workers.
func Reduce[R any](on Runner, n int, part func(w *Worker, lo, hi int) R, combine func(left, right R) R) R {
	r := &reduction[R]{part: part, combine: combine}
	r.divide(max(n, 0))
	For(on, len(r.subtrees), r.fold)
	return r.merge(0, 1<<bits.Len(uint(len(r.subtrees)-1)))
}

// A reduction is a fixed binary tree whose leaves are ranges. A subtree is named
// by its first leaf and its span, a power of two that divides the first leaf's
// number; at the right edge it may have fewer leaves than that.
type reduction[R any] struct {
	part    func(w *Worker, lo, hi int) R
	combine func(left, right R) R

	size, longer int          // each leaf has size indices; the first few, one more
	subtrees     []subtree[R] // those that fold has finished, by first leaf
}

type subtree[R any] struct {
	value R
	span  int
}

// divide chooses the leaves. A few indices may be long tasks, and get a leaf
// each. Many may be cheap, and get leaves that grow with the root of n.
func (r *reduction[R]) divide(n int) {
	leaves := min(max(int(math.Sqrt(float64(n)))/2, minLeaves), maxLeaves, max(n, 1))
	r.size, r.longer, r.subtrees = n/leaves, n%leaves, make([]subtree[R], leaves)
}

func (r *reduction[R]) start(leaf int) int { return leaf*r.size + min(leaf, r.longer) }

// fold finishes the largest subtrees that lie within a range of leaves.
func (r *reduction[R]) fold(w *Worker, lo, hi int) {
	for lo < hi {
		span := 1 << min(bits.TrailingZeros(uint(lo)), bits.Len(uint(hi-lo))-1)
		r.subtrees[lo] = subtree[R]{r.compute(w, lo, span), span}
		lo += span
	}
}

func (r *reduction[R]) compute(w *Worker, first, span int) R {
	if span == 1 {
		return r.part(w, r.start(first), r.start(first+1))
	}
	span /= 2
	return r.combine(r.compute(w, first, span), r.compute(w, first+span, span))
}

// merge finishes a subtree from those that fold has left.
func (r *reduction[R]) merge(first, span int) R {
	if r.subtrees[first].span == span {
		return r.subtrees[first].value
	}
	span /= 2
	if first+span >= len(r.subtrees) {
		return r.merge(first, span)
	}
	return r.combine(r.merge(first, span), r.merge(first+span, span))
}
