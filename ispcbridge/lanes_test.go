//go:build cgo && linux && amd64

package ispcbridge_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/kernels/instrumented"
)

func TestLanesAreCountedByLine(t *testing.T) {
	onAllSystems(t, func(t *testing.T) {
		ispcbridge.ResetLanes()
		assert.Empty(t, ispcbridge.Lanes())

		const callers, tasks = 3, 1000
		concurrently(callers, func(int) { instrumented.DoubleFirsts(make([]int32, 4*tasks), tasks) })
		report := ispcbridge.Lanes()
		require.True(t, slices.IsSortedFunc(report, func(a, b ispcbridge.Site) int { return a.Line - b.Line }))

		const calls = callers * tasks
		entry := ispcbridge.Site{File: "quarter.ispc", Note: "function entry", Calls: calls, Lanes: 4 * calls}
		entry.Line, entry.Active = 1, calls
		assert.Contains(t, report, entry)
		entry.Line, entry.Active = 4, 4*calls
		assert.Contains(t, report, entry)
	})
}
