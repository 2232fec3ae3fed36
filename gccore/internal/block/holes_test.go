package block

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/raw"
)

// Holes are checked against a string with a letter for each word.
func TestHolesMatchASearchOfTheMarks(t *testing.T) {
	const words = Size / raw.WordSize
	r := rand.New(rand.NewPCG(1, 1))
	pool := NewPool(0, false)
	defer pool.Reset()
	run, ok := pool.Open(false).Take(Loan{Borrower: Collector, Blocks: 1})
	require.True(t, ok)
	at := func(word int) raw.Addr { return run.Start() + raw.Addr(word*raw.WordSize) }
	for range 1000 {
		run.FreeAll()
		*run.Marks() = Marks{}
		text := bytes.Repeat([]byte("."), words)
		for range 1 + r.IntN(1<<r.IntN(12)) {
			first := r.IntN(words)
			n := 1 + r.IntN(min(1<<r.IntN(9), words-first))
			if copy(text[first:], bytes.Repeat([]byte("x"), n)); r.IntN(4) == 0 {
				Occupy(at(first), n*raw.WordSize)
			} else {
				Mark(at(first), n*raw.WordSize, r.IntN(2) == 0)
			}
		}
		unmarked := bytes.Count(text, []byte(".")) * raw.WordSize
		longest, short, keepShort := 0, 0, r.IntN(2) == 0
		for hole := range bytes.SplitSeq(text, []byte("x")) {
			size := len(hole) * raw.WordSize
			if longest = max(longest, size); minHole <= size && size < longHole {
				short += size
			}
			if size < minHole || size < longHole && !keepShort {
				copy(hole, bytes.Repeat([]byte("x"), len(hole)))
			}
		}
		holes := run.TrimHoles(keepShort)
		require.Equal(t, unmarked, holes.Free+holes.Lost)
		free, class := holes.Free, holes.Class
		require.Equal(t, short, holes.Short)
		require.Equal(t, bytes.Count(text, []byte("."))*raw.WordSize, free)
		if free > 0 {
			require.Less(t, class, HoleClasses)
			require.LessOrEqual(t, ClassFor(longest*4/5&^7), class)
			require.Greater(t, ClassFor(longest+raw.WordSize), class)
		}

		for range 8 {
			from, n := r.IntN(words+1), 1+r.IntN(1<<r.IntN(10))
			want := [2]raw.Addr{run.End(), run.End()}
			if i := bytes.Index(text[from:], bytes.Repeat([]byte("."), n)); i >= 0 {
				want = [2]raw.Addr{at(from + i), at(words - len(bytes.TrimLeft(text[from+i:], ".")))}
			}
			begin, end := run.NextHole(at(from), n*raw.WordSize)
			require.Equal(t, want, [2]raw.Addr{begin, end})
		}
	}
}
