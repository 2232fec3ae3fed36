package taskpool

// filterBlock is how many elements are counted and copied together.
const filterBlock = 8192

// Filter returns a new slice of the elements of s that keep accepts, in order. It
// calls keep in parallel, once for each element.
func Filter[S ~[]T, T any](on Runner, s S, keep func(*Worker, T) bool) S {
	return pack(on, s, Map(on, s, keep))
}

// pack returns the elements of s that are marked as kept. Its loops do not branch
// on a mark, which the processor would often fail to predict.
func pack[T any](on Runner, s []T, kept []bool) []T {
	b := blocks{len(s), filterBlock}
	starts := make([]int, b.count()+1)
	b.each(on, func(block, lo, hi int) {
		n := 0
		for _, k := range kept[lo:hi] {
			n += oneIf(k)
		}
		starts[block+1] = n
	})
	for i := range b.count() {
		starts[i+1] += starts[i]
	}
	packed := make([]T, starts[b.count()])
	b.each(on, func(block, lo, hi int) {
		out, in, kept := packed[starts[block]:starts[block+1]], s[lo:hi], kept[lo:hi]
		for i, n := 0, 0; n < len(out); i++ {
			out[n] = in[i]
			n += oneIf(kept[i])
		}
	})
	return packed
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
