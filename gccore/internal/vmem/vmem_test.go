package vmem

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARegionMustLieWhereARefCanPoint(t *testing.T) {
	assert.True(t, Region{Base: 1 << 47, Size: 1 << 21}.addressable())
	assert.False(t, Region{Base: 1<<48 - 1<<20, Size: 1 << 21}.addressable())
}
