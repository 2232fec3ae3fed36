package shim

// #include "shim.h"
import "C"

import (
	"runtime/cgo"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// All the frames of one kernel call share a stop word. It is zero, cancelled, or a
// cgo.Handle for the call's first panic. C reads it after each task and each call of
// the system, and abandons its frame unless it is zero. So a failure never passes
// through the task system, and a group is synced even if its Launch has panicked.

func word(p *C.uintptr_t) *uintptr { return (*uintptr)(unsafe.Pointer(p)) }

// fail stops a call with the result of recover, which outranks a cancellation.
func fail(call *C.weft_call, recovered any) {
	stop := word(call.stop)
	if first := atomic.LoadUintptr(stop); first != 0 && first != cancelled {
		return // taking a stack at each level that a Goexit passes would take quadratic time
	}
	h := cgo.NewHandle(taskapi.NewPanicError(recovered))
	if !atomic.CompareAndSwapUintptr(stop, 0, uintptr(h)) && !atomic.CompareAndSwapUintptr(stop, cancelled, uintptr(h)) {
		h.Delete()
	}
	serve() // its threads may be waiting for indices
}

// TakeFailure returns the panic behind a stop word that is not zero.
func TakeFailure(status uintptr) *taskapi.PanicError {
	if status == cancelled {
		return errCancelled
	}
	h := cgo.Handle(status)
	defer h.Delete()
	return h.Value().(*taskapi.PanicError)
}

// guard runs Go code for C, and keeps its panic from unwinding through f.
func guard(f *C.weft_frame, call func()) (returned bool) {
	// Nothing stops runtime.Goexit, which drops the C frames. Recover cannot tell
	// that it is under way, since a deferred call may have panicked meanwhile.
	exiting := true
	defer func() {
		if exiting {
			C.weft_leave(f)
			if f.batch == nil {
				_ = TakeFailure(atomic.SwapUintptr(word(f.call.stop), 0)) // the wrapper will not
			}
		}
	}()
	func() {
		defer func() {
			if !returned {
				fail(&f.call, recover())
			}
		}()
		call()
		returned = true
	}()
	exiting = false
	return returned
}

//export weftGuard
func weftGuard(f *C.weft_frame, body *C.weft_body, args unsafe.Pointer) bool {
	g := gateFor(bool(f.call.leases))
	g.add(-1)
	defer g.add(1)
	return guard(f, func() { C.weft_invoke(body, args) })
}

//export weftRefuseNesting
func weftRefuseNesting(f *C.weft_frame) { fail(&f.call, ErrTooDeep) }

// weftCrash ends the process, since plain cgo has no wrapper to report f's failure.
//
//export weftCrash
func weftCrash(f *C.weft_frame) {
	go func() { panic(TakeFailure(atomic.LoadUintptr(word(f.call.stop)))) }()
	select {}
}
