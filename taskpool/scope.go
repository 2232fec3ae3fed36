package taskpool

import "sync/atomic"

// maxAncestors bounds a walk up the scopes, which can meet a cycle if they are
// being reused. Work that is further down is left to nearer waiters.
const maxAncestors = 32

// A scope is what one waiter waits for: a loop, a fork or a group. Scopes are
// reused, and late readers may see the next use, so every field is atomic.
type scope struct {
	_ [56]byte // the padding keeps each part to its own cache line, however a scope is aligned

	// left counts unfinished indices. The waiter adds only those that it did not
	// run itself, when it has run out, so a call that nobody steals from never
	// writes here. Until then thieves take it below zero.
	left atomic.Int64
	_    [56]byte // the rest seldom changes, and is read at every batch

	// parent is the scope of the innermost stolen piece that this one was opened
	// under. The scopes in between have no waiter yet, so they need no link.
	parent  atomic.Pointer[scope]
	waiter  atomic.Pointer[Worker]     // set while it is parked
	failure atomic.Pointer[PanicError] // the first; once set, no batch starts
	_       [56]byte
}

func (s *scope) open(parent *scope) {
	if s.parent.Load() != parent {
		s.parent.Store(parent)
	}
}

// within reports whether s is outer or descends from it. Every scope is within nil.
func (s *scope) within(outer *scope) bool {
	for i := 0; outer != nil && s != outer; i++ {
		if s = s.parent.Load(); s == nil || i == maxAncestors {
			return false
		}
	}
	return true
}

// root returns the outermost scope that s descends from, which stands for its call.
func (s *scope) root() *scope {
	for range maxAncestors {
		parent := s.parent.Load()
		if parent == nil {
			break
		}
		s = parent
	}
	return s
}

func (s *scope) done() bool { return s.left.Load() == 0 }

// add changes the count of unfinished indices, and reports whether that woke the
// waiter.
func (s *scope) add(n int) bool {
	return n != 0 && s.left.Add(int64(n)) == 0 && s.wakeWaiter()
}

func (s *scope) wakeWaiter() bool {
	w := s.waiter.Load()
	return w != nil && w.parker.Unpark()
}

// takeFailure returns the failure of a finished scope, if any, and clears it.
func (s *scope) takeFailure() *PanicError {
	if s.failure.Load() == nil {
		return nil
	}
	return s.failure.Swap(nil)
}
