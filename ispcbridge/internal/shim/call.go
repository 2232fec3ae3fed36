package shim

/*
#cgo CFLAGS: -O2 -std=gnu11
#cgo !windows CFLAGS: -ftls-model=initial-exec

#include "shim.h"
*/
import "C"

import (
	"runtime"
	"runtime/cgo"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// A failed assert prints its message to stdout and aborts without flushing.
func init() { C.weft_flush_each_line() }

type cSystem = C.weft_system

var inside = (*[2]atomic.Int32)(unsafe.Pointer(&C.weft_inside))

func systemOf(s *cSystem) *pinnedSystem { return (*pinnedSystem)(unsafe.Pointer(s)) }

// keepsThread reports whether holding the goroutine back would free no thread, and might block the calls inside.
func keepsThread() bool {
	t := C.weft_this_thread()
	return t.arena.end != nil || t.system != nil || t.stop != nil // it has an arena inside any kernel
}

func chosen() choice {
	c := C.weft_this_thread()
	return choice{systemOf(c.system), (*scope)(unsafe.Pointer(c.stop))}
}

func choose(c choice) { C.weft_choose(address(c.system), address(c.scope)) }

// address hides from cgo's checks a pointer that is pinned, or is C's.
func address[T any](p *T) C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(p))) }

// Tasks is the work that a goroutine is about to do in C: a batch, or a helper's part in a team.
type Tasks struct{ batch C.weft_batch }

// Run does the work. It reports whether the team has moved on to another kernel, and
// Run must be called again under that kernel's Name.
func (t Tasks) Run() (again bool) { return bool(C.weft_work(t.batch)) }

// enter takes a batch of l, or a helper of its team, into C under the Name of l's kernel.
func enter(b *taskapi.Batch, l *C.weft_launch, team *C.weft_team) {
	t := Tasks{C.weft_batch{
		launch: address(l), team: address(team), context: *(*[2]C.uintptr_t)(unsafe.Pointer(&b.Context)),
		begin: C.int32_t(b.Begin), end: C.int32_t(b.End), thread: C.int32_t(b.ThreadIndex), threads: C.int32_t(b.ThreadCount),
	}}
	for again := true; again; {
		t.batch.name = C.uintptr_t(atomic.LoadUintptr(word(&l.call.name)))
		if name := *(*Name)(unsafe.Pointer(&t.batch.name)); name != nil {
			again = name(t)
		} else {
			again = t.Run()
		}
	}
	runtime.KeepAlive(b.Context)
}

// These stand in for the generated wrapper when plain cgo has called a kernel.

//export weftBeginUnwrapped
func weftBeginUnwrapped() (system, handle uintptr) {
	s := Installed()
	return s.Address(), uintptr(cgo.NewHandle(s))
}

//export weftEndUnwrapped
func weftEndUnwrapped(f *C.weft_frame) { cgo.Handle(f.unwrapped).Delete() }
