package block

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGoCollectsForGarbageThatIsRealAndWorthIt(t *testing.T) {
	const mib, rounds = 1 << 20, 100
	for name, c := range map[string]struct {
		limit, server, made, claimed int // in MiB; the last two in each round
		heaps, collections           int // the heaps take turns
	}{
		"a small process":               {limit: 32, made: 40, claimed: 40, collections: rounds},
		"within the limit":              {limit: 32, made: 8, claimed: 8, collections: rounds / 5},
		"a large process":               {limit: 2, server: 128, made: 2, claimed: 2, collections: rounds / 16},
		"many heaps in a large process": {limit: 2, server: 128, made: 2, claimed: 2, heaps: 4, collections: rounds / 16},
		"charges for nothing":           {limit: 2, server: 128, claimed: 1024, collections: 0},
		"the same under a large limit":  {limit: 32, server: 128, claimed: 1024, collections: 1},
	} {
		heaps, overdue := make([]goGarbage, max(1, c.heaps)), 0
		heap, collections := goHeap{objects: c.server * mib, scannable: c.server * mib, allocated: 1 << 40}, 0
		for i := range rounds {
			g := &heaps[i%len(heaps)]
			heap.objects += c.made * mib
			heap.allocated += c.made * mib
			g.earn(heap, 0, c.limit*mib)
			if g.bytes += c.claimed * mib; g.due(heap, &overdue, c.limit*mib, 0) {
				collections, overdue = collections+1, 0
				heap.objects = c.server * mib
				heap.allocated += 100 * mib // freeGoMemory's own, which must earn no credit
				g.collected(heap, 0, c.limit*mib)
			}
		}
		assert.Equal(t, c.collections, collections, name)
	}
}
