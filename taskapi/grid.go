package taskapi

import (
	"errors"
	"fmt"
	"math"
)

// MaxTasks is the most tasks in one launch: ISPC counts them in an int32.
const MaxTasks = math.MaxInt32

// ErrTooManyTasks is wrapped by the panic of a launch larger than [MaxTasks].
var ErrTooManyTasks = errors.New("taskapi: too many tasks in one launch")

// A Grid holds the three counts of a launch.
type Grid [3]int

// Len returns the number of tasks in the grid, which is zero unless every count
// is positive. It panics with [ErrTooManyTasks] above [MaxTasks].
func (g Grid) Len() int {
	if min(g[0], g[1], g[2]) <= 0 {
		return 0
	}
	// Each product is checked before the next, so none overflows.
	plane := int64(g[0]) * int64(g[1])
	if max(g[0], g[1], g[2]) > MaxTasks || plane > MaxTasks || plane*int64(g[2]) > MaxTasks {
		panic(fmt.Errorf("%w: %d × %d × %d is over %d", ErrTooManyTasks, g[0], g[1], g[2], MaxTasks))
	}
	return int(plane) * g[2]
}

// Point returns the coordinates of a task: index is x + g[0]*(y + g[1]*z).
func (g Grid) Point(index int) (x, y, z int) {
	row := index / g[0]
	return index % g[0], row % g[1], row / g[1]
}
