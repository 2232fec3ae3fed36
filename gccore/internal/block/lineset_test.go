package block

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Holes are checked against a string with a letter for each line.
func TestHolesMatchASearchOfTheMarks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pool := NewPool(0, false)
	defer pool.Reset()
	run, ok := pool.Open(false).Take(Loan{Borrower: Collector, Blocks: 1})
	require.True(t, ok)
	for range 2000 {
		*run.Marks() = Marks{}
		lines := []byte(strings.Repeat(".", Lines))
		for range 1 + r.IntN(20) {
			first := r.IntN(Lines)
			n := 1 + r.IntN(min(4, Lines-first))
			Mark(run.Line(first)+8, n*LineSize-16)
			copy(lines[first:], strings.Repeat("x", n))
		}
		holes, longest := run.Marks().FreeLines(), 0
		for hole := range strings.SplitSeq(string(lines), "x") {
			longest = max(longest, len(hole))
		}
		require.Equal(t, bits.Len(uint(longest))-1, holes.HoleClass())

		for range 8 {
			n := 1 + r.IntN(1<<r.IntN(7))
			begin, end := holes.TakeHole(n)
			if want := strings.Index(string(lines), strings.Repeat(".", n)); want < 0 {
				require.Equal(t, begin, end)
			} else {
				require.Equal(t, [2]int{want, want + strings.Index(string(lines[want:])+"x", "x")}, [2]int{begin, end})
				copy(lines[begin:], strings.Repeat("x", end-begin))
			}
			require.Equal(t, strings.Count(string(lines), "."), holes.Len())
		}
	}
}
