package taskpool

// scanBlock is how many elements one thread scans in order.
const scanBlock = 4096

// Scan replaces each element of s by the combination of all up to and including
// it, as in a running total. Combine should be associative but need not commute.
// It is called in parallel, up to twice for each element.
//
// As in [Reduce], the order of combining depends on the length alone, so even a
// floating-point result is the same on every run.
func Scan[T any](on Runner, s []T, combine func(left, right T) T) {
	if len(s) <= 2*scanBlock {
		if len(s) > 1 {
			runningTotals(s[0], s[1:], combine)
		}
		return
	}
	// Find each block's total, scan those, and scan each block from the total before it.
	b := blocks{len(s), scanBlock}
	totals := make([]T, b.count())
	b.each(on, func(_ *Worker, block, lo, hi int) {
		if block == 0 {
			runningTotals(s[0], s[1:hi], combine)
			totals[0] = s[hi-1]
			return
		}
		total := s[lo]
		for _, v := range s[lo+1 : hi] {
			total = combine(total, v)
		}
		totals[block] = total
	})
	Scan(on, totals, combine)
	b.each(on, func(_ *Worker, block, lo, hi int) {
		if block > 0 {
			runningTotals(totals[block-1], s[lo:hi], combine)
		}
	})
}

func runningTotals[T any](total T, s []T, combine func(left, right T) T) {
	for i, v := range s {
		total = combine(total, v)
		s[i] = total
	}
}
