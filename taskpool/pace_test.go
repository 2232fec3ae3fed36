package taskpool

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoBatchTakesMostOfALoopsLastHundredth(t *testing.T) {
	p, err := New(Options{Workers: 1})
	assert.NoError(t, err)
	p.Close()
	for _, n := range []int{400, 1000, 10_000, 1_000_000} {
		tail := n / 100
		For(p, n, func(_ *Worker, lo, hi int) {
			assert.LessOrEqual(t, hi-max(lo, n-tail), tail/2, "%d to %d of %d", lo, hi, n)
		})
	}
}
