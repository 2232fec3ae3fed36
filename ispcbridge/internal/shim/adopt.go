package shim

// #include "shim.h"
import "C"

import (
	"runtime/cgo"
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

// weftCrash ends the process with a panic that has no way past C to the caller.
//
//export weftCrash
func weftCrash(status C.uintptr_t) {
	go func() { panic(TakeFailure(uintptr(status))) }()
	select {}
}
