package shim

// #include "shim.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// The pool's side of a team. The protocol is in team.c.

// setUpTeams gives C what it needs to run launches on p's pool, with a standing
// team for each of callers, up to the most that there is room for.
func (p *pinnedSystem) setUpTeams(callers int) {
	idle, standby, threads := p.pool.IdleWord(), p.pool.StandbyWord(), p.pool.Threads()
	size := C.sizeof_weft_team + threads*C.sizeof_struct_weft_home
	goGroups := make([]group, min(callers, len(p.c.teams)))
	memory := new(taskapi.Arena).Alloc(len(goGroups)*size, C.sizeof_struct_weft_home)
	for _, shared := range []any{idle, standby, &memory[0], &goGroups[0]} {
		p.pins.Pin(shared)
	}
	p.c.idle, p.c.standby = (*C.int32_t)(unsafe.Pointer(idle)), (*C.int32_t)(unsafe.Pointer(standby))
	p.c.threads, p.c.width = C.int32_t(threads), C.int32_t(p.pool.Width())
	for i := range p.c.teams {
		t := (*C.weft_team)(unsafe.Pointer(&memory[i%len(goGroups)*size]))
		p.c.teams[i], t.system, t.go_group = t, &p.c, unsafe.Pointer(&goGroups[i%len(goGroups)])
	}
	if callers == 1 && systemsChosen.Load() > maxInside {
		p.c.teams[0].owned = 1 // for good: no gate counts a launch on a standing team, so few calls of With may have one
	}
}

func (p *pinnedSystem) release() {
	for _, t := range p.c.teams {
		if t != nil && t.recruits > 0 {
			p.disband(t)
		}
	}
	p.pins.Unpin()
}

// disband waits for a standing team's helpers, and leaves it for the next launcher.
func (p *pinnedSystem) disband(t *C.weft_team) {
	followLastOwner(t)
	g := (*group)(t.go_group)
	defer func() {
		g.handle, t.helpers, t.prompt, t.recruits = taskapi.Handle{}, 0, 0, 0
		atomic.StoreInt32((*int32)(&t.owned), 0)
	}()
	atomic.StoreInt32((*int32)(&t.dismissed), 1)
	p.pool.Sync(g.handle)
}

// followLastOwner repeats for the race detector what C has done in taking over a team: it reads
// the word that disband released.
func followLastOwner(t *C.weft_team) { atomic.LoadInt32((*int32)(&t.owned)) }

// weftRecruit asks a Shortcut's pool for helpers, which neither blocks nor panics.
//
//export weftRecruit
func weftRecruit(f *C.weft_frame, c *C.weft_group, t *C.weft_team, helpers C.int32_t) {
	followLastOwner(t)
	p := systemOf(f.call.system)
	p.pool.Launch(&goGroup(f, c).handle, help, unsafe.Slice((*byte)(unsafe.Pointer(t)), C.sizeof_weft_team), int(helpers), 1, 1)
	if width := int32(p.pool.Width()); width != atomic.LoadInt32((*int32)(&p.c.width)) {
		atomic.StoreInt32((*int32)(&p.c.width), width)
	}
}

// help is the taskapi.Func of a team's helpers, one for each task.
func help(b taskapi.Batch) {
	t := (*C.weft_team)(unsafe.Pointer(&b.Data[0]))
	for range b.End - b.Begin {
		enter(&b, &t.launch, t)
	}
}

// YieldIfDue is called after each kernel. Go's monitor thread takes the processor of a
// goroutine in C that has not yielded for 10 ms. It then goes back to waking every few
// tens of microseconds, which with every core at work costs up to a tenth of the machine.
func YieldIfDue() {
	if atomic.LoadInt32((*int32)(&C.weft_yield_due)) != 0 {
		atomic.StoreInt32((*int32)(&C.weft_yield_due), 0)
		runtime.Gosched()
	}
}
