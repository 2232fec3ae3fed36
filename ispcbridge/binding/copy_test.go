package binding_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge/binding"
)

func TestFollowAcceptsOnlyTheElementsOfASliceAndItsEnd(t *testing.T) {
	var pins runtime.Pinner
	defer pins.Unpin()
	lent := make([]int32, 8)[2:5]
	start := binding.Lend(&pins, lent)
	for offset := -8; offset <= 20; offset++ {
		s := lent
		follow := func() { binding.Follow("f", "s", &s, start+binding.Address(offset)) }
		if offset >= 0 && offset <= 12 && offset%4 == 0 {
			follow()
			assert.Len(t, s, 3-offset/4)
		} else {
			assert.Panics(t, follow, "offset %d", offset)
			assert.Len(t, s, 3)
		}
	}
}

func TestUpdateComparesBits(t *testing.T) {
	field, copied := 0.0, math.Copysign(0, -1)
	binding.Update(&field, &copied)
	assert.True(t, math.Signbit(field))
}
