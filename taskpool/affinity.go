package taskpool

import (
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/taskpool/internal/topology"
)

// An Affinity says which CPUs a pool pins its workers to. The zero Affinity pins
// nothing. Only CPUs that the process is allowed to use are chosen, and workers
// share them if there are too few. Callers are never pinned.
//
// Pinning works on Linux and Windows. Elsewhere [New] returns an error that
// matches [errors.ErrUnsupported].
//
// A pinned worker is locked to its thread. It wakes more slowly, a process that
// its task starts inherits its CPU, and its task must not use an [iter.Pull]
// iterator that was made on another goroutine.
type Affinity struct {
	order  func(allowed []topology.CPU) ([]topology.CPU, error)
	listed int // how many CPUs the user named
}

// Compact puts workers as near each other as it can, so that they share cores
// and caches.
func Compact() Affinity { return policy(topology.Compact) }

// Spread puts one worker on each physical core before it puts a second on any,
// and takes the NUMA nodes and caches in turn.
func Spread() Affinity { return policy(topology.Spread) }

func policy(order func([]topology.CPU) []topology.CPU) Affinity {
	return Affinity{order: func(allowed []topology.CPU) ([]topology.CPU, error) { return order(allowed), nil }}
}

// CPUs pins workers to the given CPUs in turn. Unless [Options] says how many
// workers to start, there is one for each. Windows numbers CPUs from 64 times
// their processor group.
func CPUs(ids ...int) Affinity {
	ids = slices.Clone(ids)
	return Affinity{listed: len(ids), order: func(allowed []topology.CPU) ([]topology.CPU, error) {
		if len(ids) == 0 {
			return nil, errors.New("the list of CPUs is empty")
		}
		chosen := make([]topology.CPU, len(ids))
		for i, id := range ids {
			at := slices.IndexFunc(allowed, func(c topology.CPU) bool { return c.ID == id })
			if at < 0 {
				return nil, fmt.Errorf("CPU %d is not among those that this process may use, %v", id, cpuIDs(allowed))
			}
			chosen[i] = allowed[at]
		}
		return chosen, nil
	}}
}

func cpuIDs(cpus []topology.CPU) []int {
	ids := make([]int, len(cpus))
	for i, c := range cpus {
		ids[i] = c.ID
	}
	return ids
}

// place returns a CPU for each worker, or nil if they are not to be pinned.
func (a Affinity) place(workers int) ([]topology.CPU, error) {
	if a.order == nil {
		return nil, nil
	}
	allowed, err := topology.Allowed()
	if err != nil {
		return nil, err
	}
	order, err := a.order(allowed)
	if err != nil {
		return nil, err
	}
	return slices.Repeat(order, workers/len(order)+1)[:workers], nil
}
