package shim

// #include "shim.h"
import "C"

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"example.com/weft.git/taskapi"
)

// Giving a launch to the pool takes four crossings between C and Go, which cost
// more than a short launch does. But how long a launch will take is unknown, and
// a long one must spread at once. So a kernel's outermost launch is only posted
// on a board, in C, and Sync runs it from there. A lookout, which is a task in
// the pool, makes the Launch on the launcher's behalf if it turns out to last.
//
//	launcher                              lookout
//	post the notice                       clear watched
//	send a lookout, unless watched        read the notice
//	claim tasks from the notice           if it stays up, claim all that are left
//	if robbed, wait for the lookout,      and launch them in a new group
//	and sync the group that it opened
//
// Each side stores before it loads, so every notice is seen by some lookout. One
// lookout covers all the launches until a worker takes it, and workers are slow
// to take work that keeps proving trivial, so most short launches never call Go.
//
// TestLongLaunchSpreadsAfterShortOnes and TestLaunchesOfEveryLengthRunOnce check this.

// looks are the times at which a lookout reads the notice again. They are few,
// since each takes a cache line from the launcher.
var looks = [...]time.Duration{150 * time.Nanosecond, 800 * time.Nanosecond}

// A lookout is the Go side of a weft_board.
type lookout struct {
	board  *C.weft_board
	system taskapi.TaskSystem
	look   taskapi.Func
	errand taskapi.Handle // the group of the last one sent; it goes with the board

	spreading sync.Mutex // held from the claim until the launch has its shadow
}

// A shortcut holds what C needs to avoid calling a pool.
type shortcut struct {
	boards   []C.weft_board
	lookouts []lookout
}

func (p *pinnedSystem) setUpBoards() {
	p.boards, p.lookouts = make([]C.weft_board, p.threads), make([]lookout, p.threads)
	p.firstBoard = unsafe.Pointer(&p.boards[0])
	p.pins.Pin(p.firstBoard)
	for i := range p.lookouts {
		o := &p.lookouts[i]
		o.board, o.system, o.look = &p.boards[i], p.tasks, o.watch
	}
}

// recallLookouts ends their groups, once no launch can be posted.
func (p *pinnedSystem) recallLookouts() {
	for i := range p.lookouts {
		p.tasks.Sync(p.lookouts[i].errand)
	}
}

//export weftSendLookout
func weftSendLookout(f *C.weft_frame, board C.uint32_t) {
	o := &systemOf(f.system).lookouts[board]
	o.system.Sync(o.errand)
	o.errand = taskapi.Handle{}
	atomic.StoreInt32((*int32)(&o.board.watched), 1)
	o.system.Launch(&o.errand, o.look, nil, 1, 1, 1)
}

//export weftAwaitLookout
func weftAwaitLookout(f *C.weft_frame, board C.uint32_t) {
	o := &systemOf(f.system).lookouts[board]
	o.spreading.Lock()
	defer o.spreading.Unlock()
}

func (o *lookout) watch(taskapi.Batch) {
	notice := (*uint64)(&o.board.notice)
	atomic.StoreInt32((*int32)(&o.board.watched), 0)
	seen, start := atomic.LoadUint64(notice), time.Now()
	for looked := 0; uint32(seen) > 0; looked++ {
		if looked < len(looks) {
			spinUntil(start, looks[looked])
		} else if o.spread(seen) {
			return
		}
		now := atomic.LoadUint64(notice)
		if now>>32 != seen>>32 {
			return // a later launch, which has sent its own lookout
		}
		seen = now
	}
}

// spinUntil waits for less than a sleep could. It counts its turns too, since
// the clock stands still under testing/synctest.
func spinUntil(start time.Time, wait time.Duration) {
	const minTurn = 5 * time.Nanosecond
	for range wait / minTurn {
		if time.Since(start) >= wait {
			return
		}
	}
}

// spread gives the pool the tasks that are left, if the notice is still as seen.
func (o *lookout) spread(seen uint64) bool {
	o.spreading.Lock()
	defer o.spreading.Unlock()
	left := uint32(seen)
	if !atomic.CompareAndSwapUint64((*uint64)(&o.board.notice), seen, seen-uint64(left)) {
		return false
	}
	l := *(**C.weft_launch)(unsafe.Pointer(&o.board.launch))
	l.first = l.count - C.int32_t(left)
	newGroup(nil, nil).launch(o.system, l, nil)
	return true
}
