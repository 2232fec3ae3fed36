package ispcbridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge"
)

func TestTargetDescribesItself(t *testing.T) {
	assert.Equal(t, "avx2 x8", ispcbridge.Target{ISA: "avx2", Width: 8}.String())
	assert.Equal(t, "none", ispcbridge.Target{}.String())
}
