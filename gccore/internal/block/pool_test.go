package block

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// Memory is given back only in whole pages, so with large ones a pool must count those.
func TestLoansAreZeroOrDirtyAndWithinTheLimitWithPagesOfAnySize(t *testing.T) {
	const limit = 6 << 20
	defer func(size int) { vmem.PageSize = size }(vmem.PageSize)
	for _, vmem.PageSize = range []int{vmem.PageSize, 64 << 10, 256 << 10} {
		pool, r := NewPool(limit, false), rand.New(rand.NewPCG(1, 1))
		account := pool.Open(false)
		var lent []Block
		refused := 0
		for range 3000 {
			if run, ok := account.Take(Loan{Borrower: Collector, Blocks: 1 + r.IntN(5)}); !ok {
				refused++
			} else {
				for i := range run.Blocks {
					b := run.Block + Block(i*Size)
					require.True(t, run.Dirty || b.Start().Load() == 0)
					b.Start().Store(uint64(b))
					lent = append(lent, b)
				}
			}
			for n := r.IntN(6); n > 0 && len(lent) > 0; n-- {
				i := r.IntN(len(lent))
				require.EqualValues(t, lent[i], lent[i].Start().Load(), "a neighbour's page went back")
				account.Release(lent[i])
				lent = slices.Delete(lent, i, i+1)
			}
			pool.Trim(r.IntN(2 * limit))
			require.LessOrEqual(t, pool.Usage().Committed, limit)
			for _, c := range pool.memory.chunks {
				require.Equal(t, pool.memory.pages(c.committed), c.committed)
			}
		}
		assert.Positive(t, refused)
		pool.Reset()
	}
}

func TestALoanIsRefusedOnlyIfItsBlocksDoNotFit(t *testing.T) {
	const limit = 16 << 20
	pool, r := NewPool(limit, false), rand.New(rand.NewPCG(1, 1))
	defer pool.Reset()
	account := pool.Open(false)
	var lent []Block
	for range 3000 {
		n := 1 + r.IntN(MaxRun/Size)
		run, ok := account.Take(Loan{Borrower: Collector, Blocks: n})
		require.True(t, ok || pool.Usage().Used+n*Size+metadataSize > limit)
		for i := range run.Blocks {
			lent = append(lent, run.Block+Block(i*Size))
		}
		for n := r.IntN(PerChunk); !ok && n > 0; n-- {
			i := r.IntN(len(lent))
			account.Release(lent[i])
			lent = slices.Delete(lent, i, i+1)
		}
	}
}

func TestAddressSpaceFollowsTheLimit(t *testing.T) {
	for _, limit := range []int{256 << 10, 700 << 10, 3 << 20, 40 << 20} {
		pool := NewPool(limit, false)
		account := pool.Open(false)
		for ok := true; ok; {
			_, ok = account.Take(Loan{Borrower: Collector, Blocks: 1})
		}
		assert.NoError(t, pool.Refusal(), "it was the limit that refused")
		assert.Greater(t, account.Lent(), limit*7/10)
		reserved := 0
		for _, region := range pool.memory.regions.list() {
			reserved += region.Size
		}
		assert.LessOrEqual(t, reserved, 2*limit)
		pool.Reset()
	}
}

func TestAnArrayKeepsItsContentsAndIsChargedForItsSize(t *testing.T) {
	pool, r := NewPool(0, false), rand.New(rand.NewPCG(1, 1))
	defer pool.Reset()
	var array []byte
	for round := range 200 {
		kept, size := len(array), r.IntN(1<<r.IntN(23))
		array = pool.Resize(array, size)
		require.GreaterOrEqual(t, len(array), size)
		require.Equal(t, len(array), pool.Usage().Charged)
		for i := 0; i < len(array); i += 1000 {
			if i < min(kept, size) && array[i] != byte(round-1) {
				t.Fatalf("round %d lost byte %d", round, i)
			}
			array[i] = byte(round)
		}
		pool.Trim(r.IntN(2) << 30)
	}
	pool.Resize(array, 0)
	assert.Zero(t, pool.Usage().Committed)
}

func TestTheDescriptorFitsInTheUnusedMarks(t *testing.T) {
	var pair [2]descriptor
	assert.LessOrEqual(t, int(raw.AddrOf(&pair[1])-raw.AddrOf(&pair[0])), len(Marks{})*raw.WordSize)
}

func takeBlock(t *testing.T, account *Account) Run {
	run, ok := account.Take(Loan{Borrower: Collector, Blocks: 1})
	require.True(t, ok)
	return run
}

// emptyChunkAndSpareBlocks returns a pool of two committed chunks, with one block on loan in the second.
func emptyChunkAndSpareBlocks(t *testing.T) (*Pool, *Account) {
	pool := NewPool(0, false)
	t.Cleanup(pool.Reset)
	account := pool.Open(false)
	var lent []Block
	for range 2 * MaxRun / Size {
		lent = append(lent, takeBlock(t, account).Block)
	}
	for _, b := range lent[:len(lent)-1] {
		account.Release(b)
	}
	return pool, account
}

func TestTrimmingKeepsTheBlocksThatWillBeLentNext(t *testing.T) {
	pool, account := emptyChunkAndSpareBlocks(t)
	for range 3 {
		pool.Trim(ChunkSize / 2)
		run := takeBlock(t, account)
		assert.True(t, run.Dirty, "its memory went back to the system")
		account.Release(run.Block)
	}
	assert.LessOrEqual(t, pool.Usage().Committed, ChunkSize/2)
}

func TestTrimmingTakesAnIdleChunkBeforePartOfOneInUse(t *testing.T) {
	pool, account := emptyChunkAndSpareBlocks(t)
	pool.Trim(Unlimited)
	pool.Trim(ChunkSize)
	assert.Equal(t, ChunkSize, pool.Usage().Committed)
	assert.False(t, takeBlock(t, account).Dirty)
}

func TestExtraBlocksLeaveOthersTheirShare(t *testing.T) {
	for name, c := range map[string]struct{ limit, allowance, mutators, want int }{
		"ample":          {0, 64 * Size, 2, 8},
		"many mutators":  {0, 64 * Size, 64, 1},
		"little to draw": {0, 8 * Size, 2, 3},
		"near the limit": {1 << 20, 64 * Size, 1, 1},
	} {
		pool := NewPool(c.limit, false)
		pool.Allow(c.allowance, c.mutators, 0)
		run, ok := pool.Open(false).Take(Loan{Borrower: Mutator, Blocks: 1, Extra: 7})
		require.True(t, ok, name)
		assert.Equal(t, c.want, run.Blocks, name)
		assert.Equal(t, c.allowance-c.want*Size, pool.Allowance(), name)
		pool.Reset()
	}
}

func TestMutatorsGetTheirOwnBlocksAgain(t *testing.T) {
	pool := NewPool(0, false)
	defer pool.Reset()
	account := pool.Open(false)
	var affinities [2]Affinity
	// round has the mutators take a block each in some order, and then frees all.
	round := func(order ...int) (had [2][]Block) {
		pool.Allow(Unlimited, len(affinities), 0)
		for _, m := range order {
			run, ok := account.Take(Loan{Blocks: 1, Affinity: &affinities[m]})
			require.True(t, ok)
			had[m] = append(had[m], run.Block)
		}
		for m := range had {
			for _, b := range had[m] {
				account.Release(b)
			}
			affinities[m].Renew()
		}
		return had
	}
	first := round(0, 1, 1, 0)
	assert.Equal(t, first, round(1, 1, 0, 0))
	assert.Equal(t, [2][]Block{nil, slices.Concat(first[1], first[0])}, round(1, 1, 1, 1), "nothing is reserved")

	pool.Trim(0)
	assert.Equal(t, first[0][:1], round(1)[1], "a block that has lost its memory is in no cache")
}
