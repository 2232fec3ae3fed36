package block

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// The regions come to more chunks than the cache has entries, and most end inside one.
func TestContainsFollowsTheRegionsAsTheyComeAndGo(t *testing.T) {
	pool, r := NewPool(0, false), rand.New(rand.NewPCG(1, 1))
	regions := &pool.memory.regions
	var held []vmem.Region
	probes := []raw.Addr{0, ChunkSize - 1, ^raw.Addr(0)}
	check := func() {
		for _, a := range probes {
			want := slices.ContainsFunc(held, func(in vmem.Region) bool { return in.Base <= a && a < in.Base+raw.Addr(in.Size) })
			require.Equal(t, want, pool.Contains(a), "%#x", a)
		}
	}
	for i := range 60 {
		region, err := regions.reserve(2 * Size * (1 + r.IntN(12*PerChunk)))
		require.NoError(t, err)
		end := region.Base + raw.Addr(region.Size)
		held, probes = append(held, region), append(probes, region.Base-1, region.Base, end-1, end)
		if i%3 == 2 {
			gone := r.IntN(len(held))
			regions.release(held[gone].Base)
			held = slices.Delete(held, gone, gone+1)
		}
		check()
	}
	pool.Reset()
	held = nil
	check()
}
