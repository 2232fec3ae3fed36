//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels"
	"example.com/weft.git/taskapi"
)

var errEnough = errors.New("enough")

// cancelledAtGate returns a context that ends once a kernel has set the gate to one.
func cancelledAtGate(t *testing.T) (context.Context, *int32) {
	ctx, cancel := context.WithCancelCause(t.Context())
	gate := new(int32)
	go func() {
		await(gate, 1)
		cancel(errEnough)
	}()
	return ctx, gate
}

// Each kernel would last for days.
func TestContextStopsAKernelBetweenTasks(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		for _, kernel := range []func(gate *int32){
			func(gate *int32) { kernels.Hog(gate, 1<<30) },
			func(gate *int32) { kernels.HogSeated(gate, make([]int32, ispcbridge.ThreadCount()), 1<<30) },
			func(gate *int32) { kernels.HogRecursively(gate, 60) },
		} {
			ctx, gate := cancelledAtGate(t)
			unwound := false
			assert.Equal(t, errEnough, ispcbridge.WithContext(ctx, func() {
				defer func() { unwound = true }()
				kernel(gate)
				t.Error("a stopped kernel returned")
			}))
			assert.True(t, unwound)
			checkGrid(t, 5, 3, 1, 100, 0)
		}
		checkRecovered(t)
	})
}

func TestLiveContextChangesNothing(t *testing.T) {
	s := &spy{TaskSystem: taskapi.Serial{}}
	ispcbridge.With(s, func() {
		assert.NoError(t, ispcbridge.WithContext(t.Context(), func() {
			assert.ErrorIs(t, failureOf(t, func() { countTasks(65536, 65536, 1) }), taskapi.ErrTooManyTasks)
			assert.EqualValues(t, 5, kernels.Fib(5))
		}))
	})
	assert.EqualValues(t, 1+15, s.launches.Load(), "one for ThreadCount, and Fib's")
}

func TestEndedContextStartsNothing(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	values := []float32{1}
	assert.Equal(t, errEnough, ispcbridge.WithContext(ctx, func() {
		cancel(errEnough)
		kernels.Scale(values, 1, 2)
	}))
	assert.Equal(t, []float32{1}, values)
	assert.Equal(t, errEnough, ispcbridge.WithContext(ctx, func() { t.Error("f was called") }))
}

func TestContextsNest(t *testing.T) {
	outer, gate := cancelledAtGate(t)
	assert.Equal(t, errEnough, ispcbridge.WithContext(outer, func() {
		inner, innerGate := cancelledAtGate(t)
		assert.Equal(t, errEnough, ispcbridge.WithContext(inner, func() { kernels.Hog(innerGate, 1<<30) }))
		assert.EqualValues(t, 55, kernels.Fib(10))

		assert.Equal(t, errEnough, ispcbridge.WithContext(t.Context(), func() {
			ispcbridge.With(taskapi.NewGoroutines(2), func() { kernels.Hog(gate, 1<<30) })
		}))
		kernels.Fib(10)
		t.Error("a kernel ran after the outer context had ended")
	}))
}

func TestContextStopsNoOtherGoroutine(t *testing.T) {
	var other sync.WaitGroup
	ctx, gate := cancelledAtGate(t)
	assert.Equal(t, errEnough, ispcbridge.WithContext(ctx, func() {
		defer other.Wait()
		other.Go(func() {
			<-ctx.Done()
			checkGrid(t, 100, 1, 1, 100, 0)
		})
		kernels.Hog(gate, 1<<30)
	}))
}

func TestContextHidesNoPanic(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	kernels.Callback = func() {
		cancel()
		panic("boom")
	}
	assert.Equal(t, "boom", failureOf(t, func() { _ = ispcbridge.WithContext(ctx, func() { kernels.CallBack(1) }) }).Value)
}
