//go:build cgo

package shim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyUnbrokenWorkYields(t *testing.T) {
	yields := func(gap time.Duration) (n int) {
		var s stint
		for i := range time.Duration(101) {
			if s.due(time.Second + i*gap) {
				n++
			}
		}
		return n
	}
	assert.Equal(t, 20, yields(time.Millisecond))
	assert.Zero(t, yields(time.Microsecond))
	assert.Zero(t, yields(16*time.Millisecond))
}
