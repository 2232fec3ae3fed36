package poolsuite

import (
	"cmp"
	"slices"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/taskpool"
)

// sortPeer makes a peer that sortPeer a fresh copy of its input in each sample. Its
// checksum counts the adjacent pairs that are out of order, plus one if the sum of the keys changed.
func sortPeer[T any](name string, element func(key int64) T, key func(T) int64, sort func([]T)) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		keys, s := randomValues(p.Get("n")), make([]T, p.Get("n"))
		return bench.Workload{
			Before: func() {
				for i, k := range keys {
					s[i] = element(k)
				}
			},
			Run: func() { sort(s) },
			Check: func(int) (wrong uint64) {
				var lost int64
				for i, v := range s {
					if lost += keys[i] - key(v); i > 0 && key(v) < key(s[i-1]) {
						wrong++
					}
				}
				return wrong + min(uint64(lost), 1)
			},
		}
	}}
}

func sortPeers() []bench.Peer {
	same := func(v int64) int64 { return v }
	return []bench.Peer{
		sortPeer(bench.Weft, same, same, func(s []int64) { taskpool.Sort(nil, s) }),
		{Name: "rayon", Program: rayon},
	}
}

type record struct {
	key     int64
	payload [2]int64
}

func sortFuncPeers() []bench.Peer {
	element := func(key int64) record { return record{key, [2]int64{key, -key}} }
	key := func(r record) int64 { return r.key }
	byKey := func(a, b record) int { return cmp.Compare(a.key, b.key) }
	return []bench.Peer{
		sortPeer(bench.Weft, element, key, func(s []record) { taskpool.SortFunc(nil, s, byKey) }),
		sortPeer("slices", element, key, func(s []record) { slices.SortFunc(s, byKey) }),
	}
}
