package shim

// #include "shim.h"
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// A context is a batch's Context as C carries it.
type context = [2]C.uintptr_t

// runBatch is the taskapi.Func of every launch.
func runBatch(b taskapi.Batch) {
	l := (*C.weft_launch)(unsafe.Pointer(&b.Data[len(b.Data)-C.sizeof_weft_launch]))
	root := (*group)(l.root)
	if root.failure.Load() != nil {
		return
	}
	if b.Begin < 0 || b.Begin >= b.End || b.End > int(l.count-l.first) || b.ThreadIndex < 0 || b.ThreadIndex >= b.ThreadCount {
		root.fail(taskapi.NewPanicError(fmt.Errorf("ispcbridge: %T made a batch of tasks [%d, %d) of %d with ThreadIndex %d and ThreadCount %d",
			systemOf(l.system).tasks, b.Begin, b.End, l.count, b.ThreadIndex, b.ThreadCount)))
		return
	}
	words := *(*context)(unsafe.Pointer(&b.Context))
	status := C.weft_run_batch(C.uintptr_t(uintptr(unsafe.Pointer(l))), C.int32_t(b.Begin), C.int32_t(b.End),
		C.int32_t(b.ThreadIndex), C.int32_t(b.ThreadCount), words[0], words[1])
	runtime.KeepAlive(b.Context)
	if status != 0 {
		root.fail(TakeFailure(uintptr(status)))
	}
	yieldNowAndThen()
}
