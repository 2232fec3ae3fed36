package binding_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge/binding"
)

func TestUpdateComparesBits(t *testing.T) {
	field, copied := 0.0, math.Copysign(0, -1)
	binding.Update(&field, &copied)
	assert.True(t, math.Signbit(field))
}
