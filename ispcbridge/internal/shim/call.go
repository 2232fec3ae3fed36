package shim

/*
#cgo CFLAGS: -O2 -std=gnu11
#cgo !windows CFLAGS: -ftls-model=initial-exec

#include <stdio.h>
#include "shim.h"

// A failed assert prints its message to stdout and aborts without flushing.
static void flush_each_line(void) {
#ifdef _WIN32
    setvbuf(stdout, NULL, _IONBF, 0); // there is no line buffering
#else
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
#endif
}
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

func init() { C.flush_each_line() }

type cSystem = C.weft_system

func systemOf(s *cSystem) *pinnedSystem { return (*pinnedSystem)(unsafe.Pointer(s)) }

func holdsIndex() bool { return bool(C.weft_holds_index()) }

func chosen() choice {
	c := C.weft_chosen()
	return choice{systemOf(c.system), (*scope)(unsafe.Pointer(c.stop))}
}

func choose(c choice) {
	C.weft_choose(C.uintptr_t(uintptr(unsafe.Pointer(c.system))), C.uintptr_t(uintptr(unsafe.Pointer(c.scope))))
}

// These stand in for the generated wrapper when plain cgo has called a kernel.

//export weftAdopt
func weftAdopt() (system, handle uintptr) {
	s := Installed()
	return s.Address(), uintptr(cgo.NewHandle(s))
}

//export weftDisown
func weftDisown(f *C.weft_frame) { cgo.Handle(f.adopted).Delete() }
