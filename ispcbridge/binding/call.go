// Package binding is what the code that ispcgen generates calls. Programs
// should use package ispcbridge instead.
//
// Importing it also links the ISPC runtime, and these C functions:
//
//	uintptr_t weft_run_as(uintptr_t system, uintptr_t name, void (*body)(void *), void *args);
//	uintptr_t weft_run(uintptr_t system, void (*body)(void *), void *args);
//	void weft_guard(void (*body)(void *), void *args);
//
// The first calls body(args), which calls a kernel, and returns once no task of that
// kernel is running. It takes the results of [Call.System] and [Name], and returns the
// status for [Call.End]. The second does the same with no name, for bindings from
// earlier releases. With the third a kernel calls body(args), which may call Go. If
// that panics, the kernel fails.
package binding

import (
	"fmt"
	"runtime"
	"unsafe"

	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/ispcbridge/internal/shim"
)

// A Call keeps a task system alive for one call of a kernel.
type Call struct {
	system       *shim.System
	ignoresIndex uintptr // one or zero
}

// Begin starts a call. It may wait while too many others are in progress, and
// panics if the goroutine's context has ended.
func Begin() Call { return Call{shim.Admit(true), 0} }

// BeginIgnoringIndex is [Begin] for a kernel whose tasks never read threadIndex.
// They do not wait for indices that no other task is using.
func BeginIgnoringIndex() Call { return Call{shim.Admit(false), 1} }

// System returns the first argument of weft_run_as: the address of the task system,
// with the low bit set if the kernel ignores threadIndex.
func (c Call) System() uintptr { return c.system.Address() | c.ignoresIndex }

// ThreadCount returns the threadCount that this call's tasks will see, even if
// another task system is installed meanwhile.
func (c Call) ThreadCount() int { return c.system.ThreadCount() }

// Tasks is the part of a kernel's launch that another goroutine is about to run.
type Tasks = shim.Tasks

// Name returns the second argument of weft_run_as. Other goroutines run the kernel's
// tasks through run, so that profiles name the function in which that is written.
// It must be a literal that returns t.Run() and captures no variables.
func Name(run func(t Tasks) bool) uintptr { return *(*uintptr)(unsafe.Pointer(&run)) }

// End takes the result of weft_run_as, and raises the panic that it stands for, if any.
func (c Call) End(status uintptr) {
	runtime.KeepAlive(c.system)
	if status != 0 {
		panic(shim.TakeFailure(status))
	}
	shim.YieldIfDue()
}

// Unavailable returns what the function fn panics with in a build that has no
// object for it.
func Unavailable(fn string) error {
	return fmt.Errorf("%s: %w: it needs cgo and an object for %s/%s; set CGO_ENABLED=1, and run ispcgen for that platform",
		fn, ispcbridge.ErrUnavailable, runtime.GOOS, runtime.GOARCH)
}
