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
	return search(context.Background(), on, n, func(w *Worker, lo, hi int, _ watch) (int, bool) {
		// No range is longer than its distance from zero, so an index that is returned in
		// place of a distance is either the same number, or out of range.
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
	})
}

// IndexFunc returns the first index of s whose element matches, or -1. It calls
// match in parallel, on all the elements before that one and on some after it.
// Where a test takes only a nanosecond or two, [Find] is faster.
//
//go:noinline
func IndexFunc[T any](on Runner, s []T, match func(*Worker, T) bool) int {
	return search(context.Background(), on, len(s), func(w *Worker, lo, hi int, t watch) (int, bool) {
		for i, v := range s[lo:hi] {
			if match(w, v) {
				return lo + i, true
			}
			if t.asked() {
				return lo + i + 1, false
			}
		}
		return hi, false
	})
}

// ContainsFunc reports whether any element of s matches. It stops as [IndexFunc] does.
func ContainsFunc[T any](on Runner, s []T, match func(*Worker, T) bool) bool {
	return IndexFunc(on, s, match) >= 0
}

// A searchFunc is an [itemFunc] that stops at a match, and returns its index.
type searchFunc func(w *Worker, lo, hi int, t watch) (reached int, found bool)

// search returns the index of the first match among n items, or -1. Ctx gives the
// tasks their profile labels.
//
// A thief starts far from the front, where searching is likely to be wasted. So a
// batch only says how many indices to search, and claims that many from the front.
func search(ctx context.Context, on Runner, n int, scan searchFunc) int {
	if n <= 0 {
		return -1
	}
	s := &searcher{ctx: ctx, scan: scan}
	s.first.Store(int64(n))
	itemBody{ctx, s.claim}.loop(on, 0, n)
	if i := int(s.first.Load()); i < n {
		return i
	}
	return -1
}

type searcher struct {
	ctx     context.Context
	scan    searchFunc
	claimed atomic.Int64 // indices, from the front
	first   atomic.Int64 // the least match so far, or n
}

func (s *searcher) claim(w *Worker, lo, hi int, t watch) int {
	for lo < hi && s.claimed.Load() < s.first.Load() {
		size := min(hi-lo, maxClaim)
		end := int(s.claimed.Add(int64(size)))
		if reached := s.items(w, end-size, end, t); reached < end {
			// Another thread wants work, and the rest of a claim cannot be put back.
			itemBody{s.ctx, s.items}.loop(w, reached, end)
		}
		if lo += size; t.asked() {
			return lo
		}
	}
	return hi
}

func (s *searcher) items(w *Worker, lo, hi int, t watch) int {
	if int64(lo) >= s.first.Load() {
		return hi
	}
	reached, found := s.scan(w, lo, hi, t)
	if !found {
		return reached
	}
	for old := s.first.Load(); int64(reached) < old && !s.first.CompareAndSwap(old, int64(reached)); {
		old = s.first.Load()
	}
	w.pool.ask() // so that the batches beyond the match stop
	return hi
}
