package binding_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge/binding"
)

func TestLengthMustFitAnInt32(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("every length does")
	}
	most := math.MaxInt32
	binding.Indexable32("f", "s", make([]struct{}, most))
	assert.PanicsWithError(t, "f: invalid argument: s has more elements than an int32 can index; make a parameter of its length an int64",
		func() { binding.Indexable32("f", "s", make([]struct{}, most+1)) })
}
