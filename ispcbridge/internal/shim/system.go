// Package shim is the runtime that ISPC code links against. Its C half keeps
// track of each thread's groups and runs ranges of tasks. Its Go half calls the
// TaskSystem, and stops panics short of C.
//
// Start at abi.c. Launches on a pool go from there to team.c, and those on any
// other system to forward.go. Other goroutines enter C in call.go. The protocols are
// in team.c, for who runs a task; lease.go, for thread indices; admit.go, for holding callers
// back; and failure.go, for stopping.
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

// A Shortcut is a pool that only lends its threads to launches; see team.c.
type Shortcut struct{ *taskpool.Pool }

// A Name is a function literal in a kernel's wrapper that calls Run, and so puts the kernel's
// name on other goroutines' stacks. It must capture no variables, since C holds its address.
type Name func(Tasks) (again bool)

// A Site holds counts for one place in instrumented code.
type Site struct {
	File, Note            string
	Line, Width           int
	Calls, Active, AllOff uint64
}

// A System is a TaskSystem that C can refer to while the System is reachable.
type System struct{ pinned *pinnedSystem }

type pinnedSystem struct {
	c       cSystem // first, so that the two have one address
	tasks   taskapi.TaskSystem
	pool    *taskpool.Pool // nil unless it is a Shortcut
	threads atomic.Int64   // zero until it is known
	pins    runtime.Pinner
}

// threadCount asks the system until that succeeds, and fails as a launch would.
func (p *pinnedSystem) threadCount() int {
	if p.threads.Load() == 0 {
		defer func() {
			if value := recover(); value != nil {
				panic(taskapi.NewPanicError(value))
			}
		}()
		p.threads.Store(int64(taskapi.ThreadCount(p.tasks)))
	}
	return int(p.threads.Load())
}

// newSystem pins s, or the default if s is nil. The caller must release the result.
func newSystem(s taskapi.TaskSystem, callers int) *pinnedSystem {
	if s == nil {
		s = Shortcut{taskpool.Default()}
	}
	p := &pinnedSystem{tasks: s}
	p.pins.Pin(p)
	if shortcut, ok := s.(Shortcut); ok {
		p.pool = shortcut.Pool
		p.threads.Store(int64(p.pool.Threads()))
		p.setUpTeams(callers)
	}
	return p
}

// share returns a System that stays pinned until the last call on it is over.
func share(s taskapi.TaskSystem) *System {
	shared := &System{newSystem(s, int(maxInside))}
	runtime.AddCleanup(shared, (*pinnedSystem).release, shared.pinned)
	return shared
}

// Address returns what weft_run takes as its system.
func (s *System) Address() uintptr { return uintptr(unsafe.Pointer(s.pinned)) }

var (
	installed     atomic.Pointer[System] // nil for the default
	defaultSystem = sync.OnceValue(func() *System { return share(nil) })
)

// Installed returns the system of the process.
func Installed() *System {
	if s := installed.Load(); s != nil {
		return s
	}
	return defaultSystem()
}

// Install replaces the system of the process. Nil stands for the default.
func Install(s taskapi.TaskSystem) (previous taskapi.TaskSystem) {
	var next *System
	if s != nil {
		next = share(s)
	}
	if old := installed.Swap(next); old != nil {
		return old.pinned.tasks
	}
	return nil
}
