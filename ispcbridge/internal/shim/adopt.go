package shim

// #include "shim.h"
import "C"

import (
	"runtime"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// These stand in for the generated wrapper when plain cgo has called a kernel.

//export weftAdopt
func weftAdopt(f *C.weft_frame) {
	var s *System
	if f.system == nil {
		s = Installed()
		f.system = (*C.weft_system)(unsafe.Pointer(s.pinned))
	}
	f.adopted = C.uintptr_t(cgo.NewHandle(s))
}

//export weftDisown
func weftDisown(f *C.weft_frame) { cgo.Handle(f.adopted).Delete() }

// weftCheckExit ends the process with f's failure unless C can jump to f's exit.
// An adopted frame has none. And when a task calls Go, which calls a kernel with
// plain cgo, that kernel shares the task's frame, whose exit lies beyond Go code.
//
//export weftCheckExit
func weftCheckExit(f *C.weft_frame) {
	if f.adopted == 0 && enteredWithFrame() {
		return
	}
	failure := failureOf(f)
	go func() { panic(failure) }()
	select {}
}

// enteredWithFrame reports whether this goroutine's innermost call into C is a
// batch or a generated wrapper. Only its stack knows, since plain cgo leaves no mark.
func enteredWithFrame() bool {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if _, name, ok := strings.Cut(frame.Function, "._Cfunc_"); ok {
			return name == "weft_run_batch" || strings.HasPrefix(name, "call_")
		}
	}
	return false
}
