package taskpool

import "sync/atomic"

// foreignWords are what code outside Go needs to share a pool's threads. They are
// an allocation of their own, free of pointers, so that it can be pinned.
type foreignWords struct {
	idle    atomic.Int32
	_       [cacheLine - 4]byte
	standby atomic.Int32
	_       [cacheLine - 4]byte
}

func (f *foreignWords) recall() {
	if f.standby.Load() != 0 {
		f.standby.Store(0)
	}
}

// An idleSpell counts one search in the idle word, once it has gone on for askTime.
// Foreign code pays more than a fork does to share a task, and most searches end sooner.
type idleSpell struct {
	words *foreignWords
	begun bool
}

func (s *idleSpell) begin() {
	if !s.begun {
		s.begun = true
		s.words.idle.Add(1)
	}
}

func (s *idleSpell) end() {
	if s.begun {
		s.words.idle.Add(-1)
	}
}

// Width returns how many threads can work on one call now. That is [Pool.Threads],
// except on the default pool while GOMAXPROCS is lower. Even then it is at least 2, as the
// pool keeps one worker beside the caller.
func (p *Pool) Width() int { return p.width() }

// IdleWord returns the address of the number of workers and waiters that
// have had nothing to do for some microseconds. It lets foreign code run a
// task in place, without calling Go, when nobody would take it. The address is
// stable and its memory holds no Go pointers, so it can be pinned and given to C.
// Use it atomically, and write it only as [Pool.StandbyWord] says.
func (p *Pool) IdleWord() *atomic.Int32 { return &p.foreign.idle }

// StandbyWord returns the address of a flag that the pool clears whenever it queues
// work. It lets a task wait in foreign code for more work of its own, without keeping
// its thread from the pool's. The task sets the flag, may count itself in
// [Pool.IdleWord] while it waits, and returns once the flag is clear. Work that is
// queued already does not clear it, so keep the wait short. C may use it as it does IdleWord.
func (p *Pool) StandbyWord() *atomic.Int32 { return &p.foreign.standby }
