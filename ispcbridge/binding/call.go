// Package binding is what the code that ispcgen generates calls. Programs
// should use package ispcbridge instead.
//
// Importing it also links the ISPC runtime, and this C function:
//
//	uintptr_t weft_run(uintptr_t system, void (*body)(void *), void *args);
//
// It calls body(args), which calls a kernel, and returns once no task of that
// kernel is running. It takes the result of [Call.System], and returns the
// status for [Call.End]. The C function that Go calls to reach it must have a name
// that begins with call_, or a failure ends the process as under plain cgo.
package binding

import (
	"fmt"
	"runtime"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/shim"
)

// A Call keeps a task system alive for one call of a kernel.
type Call struct{ system *shim.System }

// Begin starts a call.
func Begin() Call { return Call{shim.Admit()} }

// System returns the first argument of weft_run.
func (c Call) System() uintptr { return c.system.Address() }

// ThreadCount returns the threadCount that this call's tasks will see, whatever
// is installed meanwhile.
func (c Call) ThreadCount() int { return c.system.ThreadCount() }

// End takes the result of weft_run, and raises the panic that it stands for, if any.
func (c Call) End(status uintptr) {
	runtime.KeepAlive(c.system)
	if status != 0 {
		panic(shim.TakeFailure(status))
	}
}

// Unavailable returns what the function fn panics with in a build that has no
// object for it.
func Unavailable(fn string) error {
	return fmt.Errorf("%s: %w: it needs cgo and an object for %s/%s; set CGO_ENABLED=1, and run ispcgen for that platform",
		fn, ispcbridge.ErrUnavailable, runtime.GOOS, runtime.GOARCH)
}
