package shim

// #include "shim.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// Tasks are what a goroutine is about to enter C for.
type Tasks struct {
	batch C.weft_batch
	team  bool
}

// Run runs them. It reports whether it must be called again, under another Name.
func (t Tasks) Run() (again bool) {
	if t.team {
		return bool(C.weft_help(t.batch))
	}
	C.weft_run_batch(t.batch)
	return false
}

// enter takes a batch into C, under the Name of l's kernel.
func enter(b *taskapi.Batch, record unsafe.Pointer, l *C.weft_launch, team bool) {
	t := Tasks{C.weft_batch{
		record: C.uintptr_t(uintptr(record)), context: *(*[2]C.uintptr_t)(unsafe.Pointer(&b.Context)),
		begin: C.int32_t(b.Begin), end: C.int32_t(b.End), thread: C.int32_t(b.ThreadIndex), threads: C.int32_t(b.ThreadCount),
	}, team}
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

// runBatch is the taskapi.Func of every launch on a system that is no Shortcut.
func runBatch(b taskapi.Batch) {
	l := (*C.weft_launch)(unsafe.Pointer(&b.Data[len(b.Data)-C.sizeof_weft_launch]))
	if b.Begin < 0 || b.Begin >= b.End || b.End > int(l.count) || b.ThreadIndex < 0 || b.ThreadIndex >= b.ThreadCount {
		fail(&l.call, fmt.Errorf("ispcbridge: %T made a batch of tasks [%d, %d) of %d with ThreadIndex %d and ThreadCount %d",
			systemOf(l.call.system).tasks, b.Begin, b.End, l.count, b.ThreadIndex, b.ThreadCount))
		return
	}
	enter(&b, unsafe.Pointer(l), l, false)
}
