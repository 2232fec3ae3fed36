package suite

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/integration/suite/internal/kernels"
	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskapi"
)

// stir is the kernel's twin in Go.
func stir(values []uint32) {
	for i := range values {
		values[i] = values[i]*31 + uint32(i)
	}
}

func stirOn(tasks taskapi.TaskSystem, values []uint32) {
	if !kernels.Target().Available() {
		stir(values)
		return
	}
	ispcbridge.With(tasks, func() {
		tally := make([]int32, ispcbridge.ThreadCount())
		kernels.Stir(values, int32(len(values)), tally)
		missing := len(values)
		for _, n := range tally {
			missing -= int(n)
		}
		expect(missing == 0, "two threads shared a threadIndex")
	})
}

// stirPinned pins o, and runs the kernel on its payload, with the mutator blocked,
// once and then for as long as again says.
func stirPinned(m *gccore.Mutator, tasks taskapi.TaskSystem, o gccore.Ref, again func() bool) {
	defer m.Scope().Close()
	root := m.Root(o)
	must.Do(m.Pin(o))
	defer m.Unpin(o)
	values := object.Payload[uint32](o)
	want := slices.Clone(values)
	m.Blocking(func() {
		for more := true; more; more = again() {
			stirOn(tasks, values)
			stir(want)
		}
	})
	expect(root.Get() == o, "a pinned object moved")
	expect(slices.Equal(object.Payload[uint32](o), want), "the kernel and its twin disagree")
}

func TestTheKernelLaunchesOnTheGivenSystem(t *testing.T) {
	if !kernels.Target().Available() {
		t.Skip("this build has no kernels, so the suite runs their twin in Go")
	}
	tasks, values := &counted{TaskSystem: taskapi.Serial{}}, []uint32{1, 1, 1}
	stirOn(tasks, values)
	assert.Equal(t, []uint32{31, 32, 33}, values)
	assert.GreaterOrEqual(t, tasks.launches.Load(), int64(1+8), "the outer launch, and one from each of its tasks")
}
