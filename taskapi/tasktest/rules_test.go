package tasktest

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskapi"
)

// tampered is the serial system with a hand between it and its tasks.
type tampered struct {
	taskapi.Serial
	run func(taskapi.Func, taskapi.Batch)
}

func (s tampered) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, c0, c1, c2 int) {
	s.Serial.Launch(h, func(b taskapi.Batch) { s.run(f, b) }, data, c0, c1, c2)
}

type misaligned struct{ taskapi.Serial }

func (s misaligned) Alloc(h *taskapi.Handle, size, align int) []byte {
	return s.Serial.Alloc(h, size+1, align)[1:]
}

type groupless struct{ taskapi.Serial }

func (s groupless) Alloc(_ *taskapi.Handle, size, align int) []byte {
	return s.Serial.Alloc(new(taskapi.Handle), size, align)
}

type multiplying struct{ taskapi.Serial }

func (multiplying) Launch(_ *taskapi.Handle, f taskapi.Func, data []byte, c0, c1, c2 int) {
	if n := c0 * c1 * c2; n > 0 {
		f(taskapi.Batch{Data: data, Grid: taskapi.Grid{c0, c1, c2}, End: n, ThreadCount: 1})
	}
}

// oneIndex runs batches in parallel, and gives them all the same ThreadIndex.
type oneIndex struct{ *taskapi.Goroutines }

func (s oneIndex) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, c0, c1, c2 int) {
	s.Goroutines.Launch(h, func(b taskapi.Batch) { b.ThreadIndex = 0; f(b) }, data, c0, c1, c2)
}

func TestRulesCatchBrokenSystems(t *testing.T) {
	// On one processor a yield lets another batch in. A second one could be held up with all the other batches.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	twice := tampered{run: func(f taskapi.Func, b taskapi.Batch) { f(b); f(b) }}
	never := tampered{run: func(taskapi.Func, taskapi.Batch) {}}
	badIndex := tampered{run: func(f taskapi.Func, b taskapi.Batch) { b.ThreadIndex = b.ThreadCount; f(b) }}
	swallowing := tampered{run: func(f taskapi.Func, b taskapi.Batch) { _ = catch(func() { f(b) }) }}

	assert.ErrorContains(t, allocOpensAGroup(groupless{}), "still empty")
	assert.ErrorContains(t, allocIsAlignedAndStaysPut(misaligned{}), "Alloc(4, 2)")
	assert.ErrorContains(t, eachPointRunsOnce(twice), "2 times")
	assert.ErrorContains(t, emptyGridsRunNothing(multiplying{}), "[-2 -3 1]")
	assert.ErrorContains(t, oversizedGridsPanic(multiplying{}), "did not panic")
	assert.ErrorContains(t, threadIndexIsExclusive(badIndex), "not below")
	assert.ErrorContains(t, threadIndexIsExclusive(oneIndex{taskapi.NewGoroutines(8)}), "same ThreadIndex")
	assert.ErrorContains(t, groupsSyncInAnyOrder(never), "after 0")
	assert.ErrorContains(t, nestingNeverHangs(never), "counted 0")
	assert.ErrorContains(t, panicsReachTheCaller(swallowing), "did not reach")
}
