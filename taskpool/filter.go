package taskpool

// filterBlock is how many elements are counted and copied together.
const filterBlock = 8192

// Filter returns a new slice of the elements of s that keep accepts, in order. It
// calls keep in parallel, once for each element.
func Filter[S ~[]T, T any](on Runner, s S, keep func(*Worker, T) bool) S {
	kept := Map(on, s, keep)
	if len(s) <= filterBlock {
		return pack(make([]T, countKept(kept)), s, kept)
	}
	b := blocks{len(s), filterBlock}
	starts := make([]int, b.count()+1)
	b.each(on, func(_ *Worker, block, lo, hi int) { starts[block+1] = countKept(kept[lo:hi]) })
	for i := range b.count() {
		starts[i+1] += starts[i]
	}
	packed := make([]T, starts[b.count()])
	b.each(on, func(_ *Worker, block, lo, hi int) { pack(packed[starts[block]:starts[block+1]], s[lo:hi], kept[lo:hi]) })
	return packed
}

func countKept(kept []bool) (n int) {
	for _, k := range kept {
		n += oneIf(k)
	}
	return n
}

// pack fills out with the elements of s that are kept. It does not branch on a mark,
// which the processor would often fail to predict.
func pack[T any](out, s []T, kept []bool) []T {
	for i, n := 0, 0; n < len(out); i++ {
		out[n] = s[i]
		n += oneIf(kept[i])
	}
	return out
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
