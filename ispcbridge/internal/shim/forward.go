package shim

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// A group is the Go side of a weft_group.
type group struct {
	handle taskapi.Handle
	pins   runtime.Pinner // the group itself, and what Alloc returned
	root   *group         // the outermost around it, or itself

	// A root's first failure, at any depth. Once it is set no batch starts, and every
	// Sync fails. It goes round the system, so a panic from Launch never means that
	// a group is over. Every batch reads it, so it has a cache line to itself.
	_       [64]byte
	failure atomic.Pointer[taskapi.PanicError]
	_       [64]byte
}

func (g *group) fail(p *taskapi.PanicError) { g.failure.CompareAndSwap(nil, p) }

var groups = sync.Pool{New: func() any { return new(group) }}

func newGroup(parent any, root *group) *group {
	g := groups.Get().(*group)
	g.handle.Parent, g.root = parent, cmp.Or(root, g)
	g.pins.Pin(g)
	return g
}

func shadow(f *C.weft_frame, c *C.weft_group) *group {
	if c.shadow == nil {
		c.shadow = unsafe.Pointer(newGroup(*(*any)(unsafe.Pointer(&f.context)), (*group)(f.root)))
	}
	return (*group)(c.shadow)
}

// guard calls the system from a callback, and records its panic in the frame.
func guard(f *C.weft_frame, call func(taskapi.TaskSystem)) {
	// Nothing stops runtime.Goexit, which drops the C frames. Recover cannot tell
	// that it is under way, since a deferred call may have panicked meanwhile.
	exiting := true
	defer func() {
		if exiting {
			C.weft_leave(f)
			if f.failure != 0 {
				cgo.Handle(f.failure).Delete()
			}
		}
	}()
	func() {
		returned := false
		defer func() {
			if !returned {
				fail(f, taskapi.NewPanicError(recover()))
			}
		}()
		call(systemOf(f.system).tasks)
		returned = true
	}()
	exiting = false
}

func fail(f *C.weft_frame, p *taskapi.PanicError) {
	if f.failure == 0 {
		f.failure = C.uintptr_t(cgo.NewHandle(p))
	}
}

func failureOf(f *C.weft_frame) *taskapi.PanicError {
	return cgo.Handle(f.failure).Value().(*taskapi.PanicError)
}

//export weftRefuseNesting
func weftRefuseNesting(f *C.weft_frame) { fail(f, taskapi.NewPanicError(ErrTooDeep)) }

//export weftAlloc
func weftAlloc(f *C.weft_frame, c *C.weft_group, size C.size_t, align C.int32_t) {
	guard(f, func(s taskapi.TaskSystem) {
		g := shadow(f, c)
		memory := s.Alloc(&g.handle, int(size), int(align))
		block := unsafe.Pointer(unsafe.SliceData(memory))
		if len(memory) < int(size) || uintptr(block)%uintptr(align) != 0 {
			panic(fmt.Errorf("ispcbridge: %T.Alloc returned %d bytes at %p, not %d aligned to %d", s, len(memory), block, size, align))
		}
		g.pins.Pin(block)
		f.block = (*C.char)(block)
	})
}

//export weftLaunch
func weftLaunch(f *C.weft_frame, c *C.weft_group, l *C.weft_launch) {
	guard(f, func(s taskapi.TaskSystem) { shadow(f, c).launch(s, l, unsafe.Pointer(f.block)) })
}

// launch gives the system the tasks of l that the launcher has not taken. Block
// is the memory that l ends, or nil if that did not come from the system.
func (g *group) launch(s taskapi.TaskSystem, l *C.weft_launch, block unsafe.Pointer) {
	grid := taskapi.Grid{int(l.grid[0]), int(l.grid[1]), int(l.grid[2])}
	if count := grid.Len(); l.first > 0 {
		grid = taskapi.Grid{count - int(l.first), 1, 1}
	}
	if block == nil {
		block = unsafe.Pointer(l)
	}
	data := unsafe.Slice((*byte)(block), uintptr(unsafe.Pointer(l))+C.sizeof_weft_launch-uintptr(block))
	l.root = unsafe.Pointer(g.root)
	s.Launch(&g.handle, runBatch, data, grid[0], grid[1], grid[2])
}

//export weftSync
func weftSync(f *C.weft_frame, c *C.weft_group) {
	guard(f, func(s taskapi.TaskSystem) {
		g := (*group)(c.shadow)
		defer g.end(f)
		if f.failure != 0 {
			g.root.fail(failureOf(f))
		}
		s.Sync(g.handle)
	})
}

func (g *group) end(f *C.weft_frame) {
	if p := g.root.failure.Load(); p != nil {
		fail(f, p)
		g.failure.Store(nil)
	}
	g.handle, g.root = taskapi.Handle{}, nil
	g.pins.Unpin()
	groups.Put(g)
}
