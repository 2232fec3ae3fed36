package space

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachSizeGetsTheSmallestClassThatHoldsIt(t *testing.T) {
	for size := 8; size <= MaxSmall; size += 8 {
		class := classOf(size)
		require.GreaterOrEqual(t, cellSize(class), size)
		require.True(t, class == 0 || cellSize(class-1) < size, size)
	}
	require.Equal(t, classes-1, classOf(MaxSmall))
}
