package shim

// #include "shim.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// A group is the Go side of a weft_group, or of a standing team.
type group struct {
	handle taskapi.Handle
	pins   runtime.Pinner // the group itself, and what Alloc returned
}

var groups = sync.Pool{New: func() any { return new(group) }}

func shadow(f *C.weft_frame, c *C.weft_group) *group {
	if c.shadow == nil {
		g := groups.Get().(*group)
		if f.batch != nil {
			g.handle.Parent = *(*any)(unsafe.Pointer(&f.batch.context))
		}
		g.pins.Pin(g)
		c.shadow = unsafe.Pointer(g)
	}
	return (*group)(c.shadow)
}

//export weftAlloc
func weftAlloc(f *C.weft_frame, c *C.weft_group, size C.size_t, align C.int32_t) (address uintptr) {
	guard(f, func() {
		s, g := systemOf(f.call.system).tasks, shadow(f, c)
		memory := s.Alloc(&g.handle, int(size), int(align))
		block := unsafe.Pointer(unsafe.SliceData(memory))
		if address = uintptr(block); len(memory) < int(size) || address%uintptr(align) != 0 {
			panic(fmt.Errorf("ispcbridge: %T.Alloc returned %d bytes at %p, not %d aligned to %d", s, len(memory), block, size, align))
		}
		g.pins.Pin(block)
	})
	return address
}

// weftLaunch gives the system f's block, which ends with the record of the launch.
//
//export weftLaunch
func weftLaunch(f *C.weft_frame, c *C.weft_group) {
	guard(f, func() {
		l, block := f.record, unsafe.Pointer(f.block)
		data := unsafe.Slice((*byte)(block), uintptr(unsafe.Pointer(l))+C.sizeof_weft_launch-uintptr(block))
		systemOf(f.call.system).tasks.Launch(&shadow(f, c).handle, runBatch, data, int(l.grid[0]), int(l.grid[1]), int(l.grid[2]))
	})
}

//export weftSync
func weftSync(f *C.weft_frame, c *C.weft_group) {
	guard(f, func() {
		p, g := systemOf(f.call.system), (*group)(c.shadow)
		if c.team != nil {
			p.disband(c.team)
			return
		}
		defer func() {
			g.handle = taskapi.Handle{}
			g.pins.Unpin()
			groups.Put(g)
		}()
		p.tasks.Sync(g.handle)
	})
}
