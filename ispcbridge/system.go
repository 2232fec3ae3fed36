package ispcbridge

import (
	"context"

	"example.com/weft.git/ispcbridge/internal/shim"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// ErrTooDeep is the value in the [taskapi.PanicError] of a kernel that launches
// when its thread's C stack is nearly used up.
var ErrTooDeep = shim.ErrTooDeep

// Install makes s the task system of the process, and returns the previous one.
// Nil stands for the default, Shortcut(taskpool.Default()). Calls in progress
// finish on the system that they began with.
//
// Unless it comes from [Shortcut], s receives every Alloc, Launch and Sync.
func Install(s taskapi.TaskSystem) (previous taskapi.TaskSystem) { return shim.Install(s) }

// With calls f, and runs the kernels that this goroutine calls meanwhile on s,
// nested launches included. Other goroutines are not affected, even if f starts
// them. Nil stands for the default, as in [Install].
//
// The goroutine is locked to its thread while f runs, so f must not advance an
// [iter.Pull] iterator that was made outside it.
func With(s taskapi.TaskSystem, f func()) { shim.With(s, f) }

// WithContext calls f, and stops the kernels that this goroutine calls meanwhile once
// ctx has ended. It returns [context.Cause] of ctx, so nil means that all of f has run.
//
// A kernel stops between tasks: running ones are awaited, and the others are dropped.
// Its Go function does not return, since its results are incomplete. It panics, and
// WithContext recovers, so f's deferred calls run and the rest of f does not. Code is
// interrupted only where it launches or syncs, so one long loop runs to its end.
//
// Calls nest, and the inner one stops when either context ends. Kernels that callbacks
// or other goroutines call are not affected. The goroutine is locked as under [With].
func WithContext(ctx context.Context, f func()) error { return shim.WithContext(ctx, f) }

// Shortcut returns p in the form that is fastest for [Install] and [With]. The
// pool then only lends its threads, which enter C once and share out the tasks
// there, and while every worker is busy, nested launches run in place.
// Nil stands for [taskpool.Default].
func Shortcut(p *taskpool.Pool) taskapi.TaskSystem {
	if p == nil {
		p = taskpool.Default()
	}
	return shim.Shortcut{Pool: p}
}

// ThreadCount returns the threadCount that tasks would see if this goroutine
// called a kernel now. Scratch memory that is indexed by threadIndex needs that
// many entries. To find it out, the first call launches one empty task on a
// system that does not come from [Shortcut].
func ThreadCount() int { return shim.Installed().ThreadCount() }
