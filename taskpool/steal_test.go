package taskpool

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool/internal/topology"
)

func TestPinnedWorkersStealFromTheNearestFirst(t *testing.T) {
	p := &Pool{cpus: []topology.CPU{
		{ID: 0},
		{ID: 1, Core: 1, Cluster: 1, Cache: 1, Node: 1},
		{ID: 2, Core: 2, Cluster: 2},
		{ID: 3, Core: 3, Cluster: 3, Cache: 3},
		{ID: 4},
	}}
	for i := range p.cpus {
		p.workers = append(p.workers, newWorker(p))
		p.workers[i].queue.Push(piece{Job: &job{scope: new(scope)}, Lo: i, Hi: i + 1})
	}
	thief := p.workers[0]
	thief.victims = p.victimsOf(0)
	for _, want := range []int{4, 2, 3, 1} { // the same core, cache and node, then another node
		stolen, ok := thief.steal(nil)
		require.True(t, ok)
		assert.Equal(t, want, stolen.Lo)
	}
}
