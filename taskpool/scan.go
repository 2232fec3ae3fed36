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
	scan(on, s, func(total T, run []T, store bool) T {
		if store {
			for i, v := range run {
				total = combine(total, v)
				run[i] = total
			}
			return total
		}
		for _, v := range run {
			total = combine(total, v)
		}
		return total
	})
}

// scan finds each block's total, scans those, and then scans each block from the
// total before it. Extend combines a total with each element of a run in turn, and
// if store is set, leaves each result in place of its element.
func scan[T any](on Runner, s []T, extend func(total T, run []T, store bool) T) {
	if len(s) == 0 {
		return
	}
	if len(s) <= 2*scanBlock {
		extend(s[0], s[1:], true)
		return
	}
	b := blocks{len(s), scanBlock}
	totals := make([]T, b.count())
	b.each(on, func(block, lo, hi int) { totals[block] = extend(s[lo], s[lo+1:hi], block == 0) })
	scan(on, totals, extend)
	b.each(on, func(block, lo, hi int) {
		if block > 0 {
			extend(totals[block-1], s[lo:hi], true)
		}
	})
}
