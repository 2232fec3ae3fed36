package shim

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"example.com/weft.git/taskapi"
)

// A choice is what With and WithContext have set for a goroutine. C keeps it in a
// thread-local, so the goroutine is locked to its thread meanwhile.
type choice struct {
	system *pinnedSystem
	scope  *scope
}

// These count the calls of each in progress. While there are none, there is no
// need to ask C for the thread's choice.
var systemsChosen, scopesChosen atomic.Int32

// within calls f with the goroutine's choice as change has left it.
func within(calls *atomic.Int32, done <-chan struct{}, change func(*choice), f func()) {
	calls.Add(1)
	defer calls.Add(-1)
	leasing.holdBack(done) // now, since a goroutine that is locked keeps its thread while it waits
	notLeasing.holdBack(done)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := chosen()
	defer choose(c)
	change(&c)
	choose(c)
	f()
}

// With makes s the system of this goroutine while f runs.
func With(s taskapi.TaskSystem, f func()) {
	p := newSystem(s, 1)
	defer p.release()
	within(&systemsChosen, nil, func(c *choice) { c.system = p }, f)
}

// ThreadCount returns the thread count of this goroutine's system, given that s
// is the system of the process.
func (s *System) ThreadCount() int {
	if systemsChosen.Load() > 0 {
		if p := chosen().system; p != nil {
			return p.threadCount()
		}
	}
	return s.pinned.threadCount()
}

// cancelled is the stop word of a call whose context has ended.
const cancelled = ^uintptr(0)

// errCancelled is the panic that takes a stopped kernel's caller to WithContext.
var errCancelled = &taskapi.PanicError{Value: errors.New("ispcbridge: the kernel's context has ended; let this panic reach WithContext")}

// A scope is one call of WithContext.
type scope struct {
	stop  atomic.Uintptr // first, for C: the stop word of each kernel in turn
	ctx   context.Context
	outer *scope
}

func (s *scope) cause() (err error) {
	for ; s != nil && err == nil; s = s.outer {
		err = context.Cause(s.ctx)
	}
	return err
}

// WithContext calls f, and stops this goroutine's kernels once ctx has ended.
func WithContext(ctx context.Context, f func()) (err error) {
	s := &scope{ctx: ctx, outer: chosen().scope}
	var pins runtime.Pinner
	pins.Pin(s)
	defer pins.Unpin()
	defer func() {
		if err = s.cause(); err != nil {
			if value := recover(); value != nil && value != any(errCancelled) {
				panic(value)
			}
		}
	}()
	for o := s; o != nil; o = o.outer { // before the thread is locked, as this may wait for a shared context's lock
		defer context.AfterFunc(o.ctx, func() { s.stop.CompareAndSwap(0, cancelled); serve() })()
	}
	within(&scopesChosen, ctx.Done(), func(c *choice) { c.scope = s }, func() {
		if ctx.Err() == nil && s.cause() == nil { // Err first, for the same reason: it takes no lock
			f()
		}
	})
	return nil
}
