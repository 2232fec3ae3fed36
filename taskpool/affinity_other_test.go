//go:build !linux && !windows

package taskpool_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskpool"
)

func TestPinningIsRefused(t *testing.T) {
	_, err := taskpool.New(taskpool.Options{Affinity: taskpool.Spread()})
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}
