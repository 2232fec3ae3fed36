package space

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/internal/raw"
)

func TestEachSizeGetsTheSmallestClassThatHoldsIt(t *testing.T) {
	for size := 8; size <= raw.MaxSmall; size += 8 {
		class := classOf(size)
		require.GreaterOrEqual(t, cellSize(class), size)
		require.True(t, class == 0 || cellSize(class-1) < size, size)
	}
	require.Equal(t, classes-1, classOf(raw.MaxSmall))
}
