package taskpool

import (
	"context"
	"fmt"
	"sync/atomic"
)

// maxClaim bounds the indices that a thread searches before it checks for a match elsewhere.
const maxClaim = 1 << 15

// Find returns the first index from 0 up to n that matches, or -1. It calls find in
// parallel with ranges that cover all the indices up to that one, and some after it.
// That answers for its range as [slices.Index] would: with the distance of the first
// match from lo, or -1. Any other answer, such as the index itself, is a panic.
func Find(on Runner, n int, find func(w *Worker, lo, hi int) int) int {
	return search(context.Background(), on, n, rangeScanner(find))
}

type rangeScanner func(w *Worker, lo, hi int) int

// scan gives out no range that is longer than its distance from zero. So an index that
// is returned in place of a distance is either the same number, or out of range.
func (find rangeScanner) scan(w *Worker, lo, hi int, _ watch) (int, bool) {
	for end := lo; lo < hi; lo = end {
		end += min(hi-lo, max(lo, 1))
		i := find(w, lo, end)
		if i < -1 || i >= end-lo {
			panic(fmt.Sprintf("taskpool: Find's function returned %d for the range from %d to %d; it must return a distance from lo, or -1", i, lo, end))
		}
		if i >= 0 {
			return lo + i, true
		}
	}
	return hi, false
}

// IndexFunc returns the first index of s whose element matches, or -1. It calls
// match in parallel, on all the elements before that one and on some after it.
// Where a test takes only a nanosecond or two, [Find] is faster.
func IndexFunc[T any](on Runner, s []T, match func(*Worker, T) bool) int {
	return search(context.Background(), on, len(s), itemScanner[T]{s, match})
}

type itemScanner[T any] struct {
	s     []T
	match func(*Worker, T) bool
}

func (c itemScanner[T]) scan(w *Worker, lo, hi int, t watch) (int, bool) {
	for i, v := range c.s[lo:hi] {
		if c.match(w, v) {
			return lo + i, true
		}
		if t.asked() {
			return lo + i + 1, false
		}
	}
	return hi, false
}

// ContainsFunc reports whether any element of s matches. It stops as [IndexFunc] does.
func ContainsFunc[T any](on Runner, s []T, match func(*Worker, T) bool) bool {
	return IndexFunc(on, s, match) >= 0
}

// A scanner tests the indices from lo towards hi. It returns the first that matches, or
// else the first that it did not test: it may stop once the watch has been asked.
type scanner interface {
	scan(w *Worker, lo, hi int, t watch) (reached int, found bool)
}

// search returns the index of the first match among n items, or -1. Ctx gives the
// tasks their profile labels.
func search[S scanner](ctx context.Context, on Runner, n int, scanner S) int {
	s := searcher[S]{ctx: ctx, scanner: scanner, n: n}
	call(on, 0, n, itemGrain(n), &s)
	if first := s.first(); first < n {
		return first
	}
	return -1
}

type searcher[S scanner] struct {
	ctx     context.Context
	scanner S
	n       int
	claimed atomic.Int64 // indices, from the front
	spared  atomic.Int64 // indices from the least match so far to the end
}

// first returns the least match so far, or n.
func (s *searcher[S]) first() int { return s.n - int(s.spared.Load()) }

func (s *searcher[S]) context() context.Context { return s.ctx }

// run takes from its batch only how many indices to search, and claims that many from
// the front. A thief's own batch lies far back, where searching is likely to be wasted.
func (s *searcher[S]) run(w *Worker, lo, hi int) int {
	for t := w.watchItems(hi - lo); lo < hi && int(s.claimed.Load()) < s.first(); {
		size := min(hi-lo, maxClaim)
		end := int(s.claimed.Add(int64(size)))
		if reached := s.scan(w, end-size, end, t); reached < end {
			// Another thread wants work, and the rest of a claim cannot be put back.
			call(w, reached, end, itemGrain(end-reached), &claim[S]{s})
		}
		if lo += size; t.asked() {
			return lo
		}
	}
	return hi
}

// A claim is the body of a loop over indices that have been claimed.
type claim[S scanner] struct{ *searcher[S] }

func (c *claim[S]) run(w *Worker, lo, hi int) int { return c.scan(w, lo, hi, w.watchItems(hi-lo)) }

func (s *searcher[S]) scan(w *Worker, lo, hi int, t watch) int {
	if lo >= s.first() {
		return hi
	}
	reached, found := s.scanner.scan(w, lo, hi, t)
	if !found {
		return reached
	}
	spared := int64(s.n - reached)
	for old := s.spared.Load(); old < spared && !s.spared.CompareAndSwap(old, spared); {
		old = s.spared.Load()
	}
	if int(s.claimed.Load()) > hi {
		w.pool.ask() // so that the claims beyond the match stop
	}
	return hi
}
