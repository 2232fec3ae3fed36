//go:build cgo && linux && amd64

package tasks_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/integration/internal/released/tasks"
	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskapi"
)

func TestKernelsRunOnEverySystem(t *testing.T) {
	for _, s := range []taskapi.TaskSystem{nil, taskapi.Serial{}, taskapi.NewGoroutines(3)} {
		ispcbridge.With(s, func() {
			values := slices.Repeat([]float32{1}, 100_000)
			tasks.Scale(values, 100_000, 3)
			assert.Equal(t, slices.Repeat([]float32{6}, 100_000), values)

			counts, total := make([]int32, ispcbridge.ThreadCount()), int32(0)
			assert.True(t, tasks.CountTasks(counts, 1_000_000))
			for _, n := range counts {
				total += n
			}
			assert.EqualValues(t, 1_000_000, total)
		})
	}
}

func TestAContextStopsThem(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	assert.ErrorIs(t, ispcbridge.WithContext(ctx, func() {
		for {
			tasks.LaunchOne()
		}
	}), context.Canceled)
}
