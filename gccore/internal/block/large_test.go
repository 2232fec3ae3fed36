package block

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

func TestRegionsOfManySizesAreReusedAndCountedExactly(t *testing.T) {
	const loans = 300
	for _, limit := range []int{20 << 20, 100 << 20} {
		pool, r := NewPool(limit, false), rand.New(rand.NewPCG(1, 1))
		account, memory := pool.Open(false), &pool.memory
		bytesOf := func(runs []Run) (bytes int) {
			for _, run := range runs {
				bytes += memory.regionSize(run.Blocks)
			}
			return bytes
		}
		var lent []Run
		reused := 0
		for range loans {
			blocks := MaxRun/Size + 1 + r.IntN(3*PerChunk)
			run, ok := account.Take(Loan{Borrower: Collector, Blocks: blocks})
			require.Equal(t, bytesOf(lent)+memory.regionSize(blocks) <= limit, ok)
			if ok {
				last := run.Start() + raw.Addr(blocks*Size-raw.WordSize)
				require.Equal(t, blocks, run.Blocks)
				require.True(t, pool.Contains(last) && OwnerOf(run.Start()) == pool.Owner())
				if run.Dirty {
					reused++
				} else {
					require.Zero(t, last.Load())
				}
				last.Store(uint64(last))
				lent = append(lent, run)
			}
			usage := pool.Usage()
			require.Equal(t, [2]int{bytesOf(lent), bytesOf(lent) + bytesOf(memory.idle)}, [2]int{usage.Used, usage.Committed})
			require.LessOrEqual(t, usage.Committed, limit)
			for len(lent) > r.IntN(6) {
				i := r.IntN(len(lent))
				last := lent[i].Start() + raw.Addr(lent[i].Blocks*Size-raw.WordSize)
				require.EqualValues(t, last, last.Load())
				account.ReleaseRegion(lent[i])
				lent = slices.Delete(lent, i, i+1)
			}
		}
		if vmem.Lazy {
			assert.Greater(t, reused, loans/2)
		}
		pool.Reset()
	}
}

func TestARegionThatShrinksGivesItsEndBack(t *testing.T) {
	pool := NewPool(0, false)
	defer pool.Reset()
	account := pool.Open(false)
	for _, blocks := range []int{250, 130, 250} {
		run, ok := account.Take(Loan{Borrower: Collector, Blocks: blocks})
		require.True(t, ok)
		last := run.Start() + raw.Addr(blocks*Size-raw.WordSize)
		require.Zero(t, last.Load())
		last.Store(1)
		assert.False(t, asksForHugePages(t, last), "the kernel could commit more than the region has")
		account.ReleaseRegion(run)
		if !vmem.Lazy {
			pool.Trim(0)
		}
	}
}

func asksForHugePages(t *testing.T, a raw.Addr) (asks bool) {
	if !vmem.HugePages {
		return false
	}
	smaps, err := os.ReadFile("/proc/self/smaps")
	require.NoError(t, err)
	var start, end raw.Addr
	for line := range strings.Lines(string(smaps)) {
		var from, to raw.Addr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil {
			start, end = from, to
		}
		asks = asks || start <= a && a < end && strings.HasPrefix(line, "VmFlags:") && strings.Contains(line, " hg")
	}
	return asks
}
