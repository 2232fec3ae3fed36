// Package topology describes how CPUs share cores, caches and memory, chooses
// CPUs for workers, and pins threads to them.
package topology

import (
	"cmp"
	"slices"
)

// A CPU is a hardware thread. CPUs that share a part of the machine have the same
// number for it, which means nothing else.
type CPU struct {
	ID      int
	Core    int
	Cluster int // the second-level cache
	Cache   int // the last-level cache
	Node    int // the NUMA node
	Package int
}

// alone returns a CPU of which nothing is known: a core of its own.
func alone(id int) CPU { return CPU{ID: id, Core: id, Cluster: id} }

// path lists the parts that hold the CPU, from the largest down.
func (c CPU) path() []int { return []int{c.Package, c.Node, c.Cache, c.Cluster, c.Core, c.ID} }

// distance is zero from a CPU to itself, and grows with the largest part that
// two CPUs do not share.
func distance(a, b CPU) int {
	pa, pb := a.path(), b.path()
	for i := range pa {
		if pa[i] != pb[i] {
			return len(pa) - i
		}
	}
	return 0
}

// Compact orders CPUs so that each is as near as can be to those before it.
func Compact(cpus []CPU) []CPU {
	return slices.SortedFunc(slices.Values(cpus), func(a, b CPU) int { return slices.Compare(a.path(), b.path()) })
}

// Spread orders CPUs so that every core gets one before any gets a second. The
// packages take turns, and so do the nodes and caches within each.
func Spread(cpus []CPU) []CPU {
	order := interleave(Compact(cpus), 0)
	turn, taken := map[int]int{}, map[int]int{}
	for _, c := range order {
		turn[c.ID] = taken[c.Core]
		taken[c.Core]++
	}
	slices.SortStableFunc(order, func(a, b CPU) int { return cmp.Compare(turn[a.ID], turn[b.ID]) })
	return order
}

// interleave deals out CPUs, which are in compact order, from each part at the
// given level of their paths in turn.
func interleave(cpus []CPU, level int) []CPU {
	if len(cpus) <= 1 {
		return cpus
	}
	var parts [][]CPU
	for rest := cpus; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].path()[level] == rest[0].path()[level] {
			n++
		}
		parts, rest = append(parts, interleave(rest[:n], level+1)), rest[n:]
	}
	dealt := make([]CPU, 0, len(cpus))
	for round := 0; len(dealt) < len(cpus); round++ {
		for _, part := range parts {
			if round < len(part) {
				dealt = append(dealt, part[round])
			}
		}
	}
	return dealt
}

// Neighbours returns the positions of the other CPUs than cpus[self], nearest
// first. Among equals it starts after self, so that thieves fan out.
func Neighbours(cpus []CPU, self int) []int {
	others := make([]int, len(cpus)-1)
	for i := range others {
		others[i] = (self + 1 + i) % len(cpus)
	}
	slices.SortStableFunc(others, func(a, b int) int {
		return cmp.Compare(distance(cpus[self], cpus[a]), distance(cpus[self], cpus[b]))
	})
	return others
}
