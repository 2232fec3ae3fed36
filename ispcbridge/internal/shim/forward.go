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

// goGroup returns the Go side of c, which it makes on first use.
func goGroup(f *C.weft_frame, c *C.weft_group) *group {
	if c.go_group == nil {
		g := groups.Get().(*group)
		if f.batch != nil {
			g.handle.Parent = *(*any)(unsafe.Pointer(&f.batch.context))
		}
		g.pins.Pin(g)
		c.go_group = unsafe.Pointer(g)
	}
	return (*group)(c.go_group)
}

//export weftAlloc
func weftAlloc(f *C.weft_frame, c *C.weft_group, size C.size_t, align C.int32_t) (address uintptr) {
	guard(f, func() {
		s, g := systemOf(f.call.system).tasks, goGroup(f, c)
		memory := s.Alloc(&g.handle, int(size), int(align))
		block := unsafe.Pointer(unsafe.SliceData(memory))
		if address = uintptr(block); len(memory) < int(size) || address%uintptr(align) != 0 {
			panic(fmt.Errorf("ispcbridge: %T.Alloc returned %d bytes at %p, not %d aligned to %d", s, len(memory), block, size, align))
		}
		g.pins.Pin(block)
	})
	return address
}

// weftLaunch gives the system a launch, whose record is its data.
//
//export weftLaunch
func weftLaunch(f *C.weft_frame, c *C.weft_group, l *C.weft_launch) {
	guard(f, func() {
		grid := taskapi.Grid{int(l.grid[0]), int(l.grid[1]), int(l.grid[2])}
		grid.Len() // a system might overflow, or panic on another goroutine
		data := unsafe.Slice((*byte)(unsafe.Pointer(l)), C.sizeof_weft_launch)
		systemOf(f.call.system).tasks.Launch(&goGroup(f, c).handle, runBatch, data, grid[0], grid[1], grid[2])
	})
}

// runBatch is the taskapi.Func of every launch on a system that is no Shortcut.
func runBatch(b taskapi.Batch) {
	l := (*C.weft_launch)(unsafe.Pointer(&b.Data[0]))
	if b.Begin < 0 || b.Begin >= b.End || b.End > int(l.count) || b.ThreadIndex < 0 || b.ThreadIndex >= b.ThreadCount {
		fail(&l.call, fmt.Errorf("ispcbridge: %T made a batch of tasks [%d, %d) of %d with ThreadIndex %d and ThreadCount %d",
			systemOf(l.call.system).tasks, b.Begin, b.End, l.count, b.ThreadIndex, b.ThreadCount))
		return
	}
	enter(&b, l, nil)
}

//export weftSync
func weftSync(f *C.weft_frame, c *C.weft_group) {
	guard(f, func() {
		p, g := systemOf(f.call.system), (*group)(c.go_group)
		if c.team != nil {
			p.disband(c.team)
			return
		}
		defer func() {
			g.handle = taskapi.Handle{}
			g.pins.Unpin()
			groups.Put(g)
			if f.counted == c {
				f.counted = nil
				gateFor(bool(f.call.leases)).add(-1)
			}
		}()
		p.tasks.Sync(g.handle)
	})
}
