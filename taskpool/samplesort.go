package taskpool

import (
	"math"
	"math/bits"
)

// A merge sort moves equal elements again at every level. Where values repeat, one pass of
// a sample sort is cheaper: each value of the sample gets a bucket that needs no sorting.
const (
	maxSample  = 190 // at most two thirds are distinct, so the buckets fit a byte
	samplePart = 32  // a sample has at most one element in this many
)

// A pivot is an element of a sorted sample.
type pivot[E any] struct {
	value  E
	equals span  // in the sample
	bucket uint8 // of its equals: an odd number, between those of the gaps on each side
}

// repeatedSample returns a sorted sample of s, or nil unless a third of it repeats the rest.
func repeatedSample[E any](s []E, compare func(a, b E) int, sort func([]E)) []pivot[E] {
	values := make([]E, min(len(s)/samplePart, maxSample))
	for i := range values {
		values[i] = s[scattered(i, len(s))]
	}
	sort(values)
	pivots := make([]pivot[E], 0, len(values))
	for rank := 0; len(pivots) < len(values); rank++ {
		if rank == 2*len(values)/3 {
			return nil
		}
		equals := span{len(pivots), len(pivots) + 1}
		for equals.hi < len(values) && compare(values[equals.lo], values[equals.hi]) == 0 {
			equals.hi++
		}
		for _, v := range values[equals.lo:equals.hi] {
			pivots = append(pivots, pivot[E]{v, equals, uint8(2*rank + 1)})
		}
	}
	return pivots
}

// scattered returns the ith of a fixed sequence of indices below n, which has no period.
func scattered(i, n int) int {
	index, _ := bits.Mul64(uint64(i+1)*goldenRatio, uint64(n))
	return int(index)
}

// bucketOf searches the sample with its repeats, so it tries the commonest values first.
func bucketOf[E any](v E, pivots []pivot[E], compare func(a, b E) int) (bucket uint8) {
	for left := (span{0, len(pivots)}); left.lo < left.hi; {
		p := &pivots[left.middle()]
		switch order := compare(v, p.value); {
		case order < 0:
			left.hi, bucket = p.equals.lo, p.bucket-1
		case order > 0:
			left.lo, bucket = p.equals.hi, p.bucket+1
		default:
			return p.bucket
		}
	}
	return bucket
}

// sampleSort distributes s stably among the pivots and their gaps, and merge sorts the gaps.
func (o *sorter[E]) sampleSort(w *Worker, s, buffer []E, pivots []pivot[E]) {
	b, buckets := tallyBlocks(len(s)), make([]uint8, len(s))
	For(w, len(s), func(_ *Worker, lo, hi int) {
		for i, v := range s[lo:hi] {
			buckets[lo+i] = bucketOf(v, pivots, o.compare)
		}
	})
	tallies, byValue := make([]tally, b.count()), digit{mask: math.MaxUint8}
	b.each(w, func(_ *Worker, block, lo, hi int) { count(&tallies[block], buckets[lo:hi], byValue) })
	ends := place(tallies, int(pivots[len(pivots)-1].bucket)+2)
	b.each(w, func(_ *Worker, block, lo, hi int) {
		t, from := &tallies[block], s[lo:hi]
		for i, bucket := range buckets[lo:hi] {
			buffer[t[bucket]] = from[i]
			t[bucket]++
		}
	})
	copyAll(w, s, buffer)
	eachBucket(w, ends, func(w *Worker, bucket, lo, hi int) {
		if bucket%2 == 0 {
			o.mergeSort(w, s[lo:hi], buffer[lo:hi])
		}
	})
}
