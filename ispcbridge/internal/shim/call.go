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

	"example.com/weft.git/taskapi"
)

func init() { C.flush_each_line() }

// This compiles only while both languages put threads in the same place.
var _ [unsafe.Offsetof(pinnedSystem{}.threads)]byte = [unsafe.Offsetof(C.weft_system{}.threads)]byte{}

func systemOf(s *C.weft_system) *pinnedSystem { return (*pinnedSystem)(unsafe.Pointer(s)) }

func insideKernel() bool { return bool(C.weft_inside()) }

func chosen() *pinnedSystem { return systemOf(C.weft_chosen()) }

func choose(p *pinnedSystem) (previous *pinnedSystem) {
	return systemOf(C.weft_choose(C.uintptr_t(uintptr(unsafe.Pointer(p)))))
}

// TakeFailure returns the panic behind a status from weft_run that is not zero.
func TakeFailure(status uintptr) *taskapi.PanicError {
	h := cgo.Handle(status)
	defer h.Delete()
	return h.Value().(*taskapi.PanicError)
}
