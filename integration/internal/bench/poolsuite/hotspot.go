package poolsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/taskpool"
)

// An itemLoop is one library's way to call visit for each element of a slice.
type itemLoop func(out []uint64, visit func(i int, v *uint64)) (run func())

// hotSpot gives all the cost to a few adjacent items, at a new place in each run.
// Its checksum is how many items were visited, plus how many were slow.
func hotSpot(name string, l itemLoop) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		out, hot, steps := make([]uint64, p.Get("n")), p.Get("hot"), p.Get("steps")
		first, state := 0, uint64(1)
		run := l(out, func(i int, v *uint64) {
			if *v = 1; i >= first && i < first+hot {
				*v = scramble(uint64(i), steps) | 2
			}
		})
		return bench.Workload{
			Before: func() { clear(out) },
			Run: func() {
				state = advance(state, 1)
				first = int(state >> 33 % uint64(len(out)-hot))
				run()
			},
			Check: func(int) (sum uint64) {
				for _, v := range out {
					sum += min(v, 2)
				}
				return sum
			},
		}
	}}
}

// scramble takes time in proportion to steps. Unlike those of advance, its steps are
// ones that Rust's compiler cannot combine.
func scramble(state uint64, steps int) uint64 {
	for range steps {
		state = (state ^ state>>32) * 6364136223846793005
	}
	return state
}

func hotSpotPeers() []bench.Peer {
	return []bench.Peer{
		hotSpot(bench.Weft, func(out []uint64, visit func(int, *uint64)) func() {
			return func() { taskpool.Each(nil, out, func(_ *taskpool.Worker, i int, v *uint64) { visit(i, v) }) }
		}),
		hotSpot("errgroup", func(out []uint64, visit func(int, *uint64)) func() {
			return chunked(fineChunks, errGroupAll)(len(out), func(lo, hi int) {
				for i := lo; i < hi; i++ {
					visit(i, &out[i])
				}
			})
		}),
		{Name: "rayon", Program: rayon},
	}
}
