// Package shim is the runtime that ISPC code links against. Its C half keeps
// track of each thread's groups and runs ranges of tasks. Its Go half calls the
// TaskSystem, and stops panics short of C.
//
// Start at tasks.c, which is the ABI. Files frame.c, forward.go and batch.go lead
// between the two languages. The protocols are in lease.go, for thread indices,
// and board.go, for launches that stay in C.
package shim

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// ErrTooDeep is the failure of a launch near the end of its thread's C stack.
var ErrTooDeep = errors.New("ispcbridge: launches are nested too deeply for the thread's C stack; nest fewer, or raise ulimit -s")

// A Shortcut is a pool whose idle word C may use to avoid calling it.
type Shortcut struct{ *taskpool.Pool }

// A System is a TaskSystem that C can refer to while the System is reachable.
type System struct{ pinned *pinnedSystem }

type pinnedSystem struct {
	// C reads these as a weft_system.
	idle       *atomic.Int32
	firstBoard unsafe.Pointer
	threads    int32

	shortcut
	tasks       taskapi.TaskSystem
	given       taskapi.TaskSystem // nil for the default
	threadCount func() int
	pins        runtime.Pinner
}

// newSystem returns s, or the default if s is nil, which the caller must release.
func newSystem(s taskapi.TaskSystem) *pinnedSystem {
	p := &pinnedSystem{tasks: s, given: s}
	if s == nil {
		s = Shortcut{taskpool.Default()}
	}
	if pool, ok := s.(Shortcut); ok {
		p.tasks, p.threadCount = pool.Pool, pool.Threads
		p.idle, p.threads = pool.IdleWord(), int32(pool.Threads())
		p.pins.Pin(p.idle)
		p.setUpBoards()
	} else {
		p.threadCount = sync.OnceValue(func() int { return taskapi.ThreadCount(s) })
	}
	p.pins.Pin(p)
	return p
}

func (p *pinnedSystem) release() {
	p.recallLookouts()
	p.pins.Unpin()
}

// share returns a System that stays pinned until the last call on it is over.
func share(s taskapi.TaskSystem) *System {
	shared := &System{newSystem(s)}
	runtime.AddCleanup(shared, (*pinnedSystem).release, shared.pinned)
	return shared
}

// Address returns what weft_run takes as its system.
func (s *System) Address() uintptr { return uintptr(unsafe.Pointer(s.pinned)) }

var (
	installed     atomic.Pointer[System] // nil until the default is needed
	defaultSystem = sync.OnceValue(func() *System { return share(nil) })
)

// Installed returns the system of the process.
func Installed() *System {
	if s := installed.Load(); s != nil {
		return s
	}
	installed.CompareAndSwap(nil, defaultSystem())
	return defaultSystem()
}

// Install replaces the system of the process. Nil stands for the default.
func Install(s taskapi.TaskSystem) (previous taskapi.TaskSystem) {
	var next *System
	if s != nil {
		next = share(s)
	}
	if old := installed.Swap(next); old != nil {
		return old.pinned.given
	}
	return nil
}

// choices counts the calls of With in progress. While there are none, there is no
// need to ask C for the thread's choice.
var choices atomic.Int32

// With makes s the system of this goroutine while f runs.
func With(s taskapi.TaskSystem, f func()) {
	avoidCrowd() // now, since a goroutine that is locked keeps its thread at the door too
	p := newSystem(s)
	defer p.release()
	runtime.LockOSThread() // the choice is kept in a C thread-local
	defer runtime.UnlockOSThread()
	choices.Add(1)
	defer choices.Add(-1)
	defer choose(choose(p))
	f()
}

// ThreadCount returns the thread count of this goroutine's system, given that s
// is the system of the process.
func (s *System) ThreadCount() int {
	if choices.Load() > 0 {
		if p := chosen(); p != nil {
			return p.threadCount()
		}
	}
	return s.pinned.threadCount()
}
