package taskpool

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskapi"
)

// A task with two handles open frees a guest that has spares, which may then become a spare itself.
func TestChainsOfSpareGuestsStayShort(t *testing.T) {
	p, err := New(Options{Workers: 1})
	require.NoError(t, err)
	defer p.Close()
	var nest func(first, second taskapi.Handle, depth int, seed uint64)
	nest = func(first, second taskapi.Handle, depth int, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		for _, h := range []*taskapi.Handle{&first, &second} {
			if below, seed := depth-1-r.IntN(3), r.Uint64(); below > 0 {
				p.Launch(h, func(b taskapi.Batch) { nest(b.Nested(), b.Nested(), below, seed) }, nil, 1, 1, 1)
			}
		}
		p.Sync(second)
		p.Sync(first)
	}
	for seed := range uint64(500) {
		nest(taskapi.Handle{}, taskapi.Handle{}, 12, seed)
	}
	longest := 0
	for seat := range p.guests.All {
		length := 0
		for w := seat.Value.spare; w != nil; w = w.spare {
			length++
		}
		longest = max(longest, length)
	}
	assert.LessOrEqual(t, longest, keepSpares)
}
