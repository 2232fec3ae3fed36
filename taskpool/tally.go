package taskpool

// A distribution into buckets has three steps. Each block counts its elements, place turns
// the counts into positions, and each block moves its elements there. So it is stable.

// A tally holds one block's count for each bucket, and later where it goes next.
type tally [1 << maxDigit]int

func tallyBlocks(n int) blocks { return blocks{n, min(max(n/8, 1<<12), 1<<16)} }

// place turns counts into positions: by bucket first, and then by tally. It returns the
// positions that will be the ends of the buckets once the elements have moved.
func place(tallies []tally, buckets int) (ends []int) {
	next := 0
	for bucket := range buckets {
		for i := range tallies {
			at := &tallies[i][bucket]
			*at, next = next, next+*at
		}
	}
	return tallies[len(tallies)-1][:buckets]
}

// eachBucket calls body in parallel with the bounds of each bucket.
func eachBucket(w *Worker, ends []int, body func(w *Worker, bucket, lo, hi int)) {
	Each(w, ends, func(w *Worker, bucket int, end *int) {
		start := 0
		if bucket > 0 {
			start = ends[bucket-1]
		}
		body(w, bucket, start, *end)
	})
}
