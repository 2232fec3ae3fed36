// Package ispcbridge runs the tasks of ISPC kernels on a Go task system.
//
// Packages that ispcgen generates import it, and need no set-up: their launches
// run on [taskpool.Default]. Use this package to choose another
// [taskapi.TaskSystem] with [Install] or [With], to stop kernels with [WithContext],
// to size per-thread scratch with [ThreadCount], to get vector-aligned memory from
// [MakeAligned], and to see how well instrumented kernels fill their lanes with [Lanes].
//
// On any system, and however many goroutines call kernels at once:
//
//   - No task outlives the call that launched it.
//   - No two threads run tasks that read the same threadIndex at once. A task lends
//     its index to others during a launch or a sync.
//   - If the system or a Go callback panics, or a launch has more than
//     [taskapi.MaxTasks] tasks or is nested too deeply ([ErrTooDeep]), the kernel is
//     stopped, its running tasks are awaited, and the Go function panics with a
//     [*taskapi.PanicError].
//
// Importing the package makes C's stdout line-buffered, so that the message of a
// failed ISPC assert is not lost when the process aborts.
package ispcbridge
