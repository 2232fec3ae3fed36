// Package work runs a collection's packets on whichever threads turn up.
package work

import (
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/taskapi"
)

// A Packet is a piece of a collection. No two run under one worker number at once.
type Packet func(worker int)

// A Crew is a queue of packets and the threads that empty it: tasks of a
// [taskapi.TaskSystem], and stopped mutators. The leader, the mutator that
// started the collection, calls all methods but Add, Hungry, Help and Standby.
//
// A stage is open from Run until the queue is empty and no packet is running.
// Only a running packet can add another, so that state is final. A thread that
// comes later finds the stage closed and leaves; hence the stage waits for no
// thread that has not joined it, and one thread is enough.
// TestStagesEndWithWhoeverTurnsUp checks this.
type Crew struct {
	tasks   taskapi.TaskSystem
	threads int // of tasks; zero until first needed

	mu       sync.Mutex
	changed  sync.Cond
	packets  []Packet
	open     bool
	stage    uint64 // tells a worker that wakes late that its seat is gone
	seats    int    // worker numbers in this stage
	seated   int    // those given out
	running  int    // workers inside a packet
	standing int    // mutators that wait for Dismiss
	mutators int    // that were awake when the last of those came
	shift    uint64
	failure  *taskapi.PanicError

	// Written under mu, and read without it.
	hungry        atomic.Bool
	vacancy       atomic.Bool   // the last stage has a seat left
	announcements atomic.Uint64 // counts the signals of changed, for waiters that spin
}

// NewCrew returns a crew that recruits from tasks.
func NewCrew(tasks taskapi.TaskSystem) *Crew {
	c := &Crew{tasks: tasks}
	c.changed.L = &c.mu
	return c
}

// Add queues a packet.
func (c *Crew) Add(p Packet) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.packets = append(c.packets, p)
	if c.open {
		c.updateHunger()
		c.announce()
	}
}

// Hungry reports whether a worker is waiting for a packet.
func (c *Crew) Hungry() bool { return c.hungry.Load() }

// pop removes the newest packet.
func (c *Crew) pop() Packet {
	last := len(c.packets) - 1
	p := c.packets[last]
	c.packets[last] = nil
	c.packets = c.packets[:last]
	return p
}

// HasIdleThread reports whether the task system has more threads than there are mutators waiting
// to run again, with the leader.
func (c *Crew) HasIdleThread() bool { return c.threadCount() > 1+c.standing }

func (c *Crew) threadCount() int {
	if c.threads == 0 {
		c.threads = taskapi.ThreadCount(c.tasks)
	}
	return c.threads
}

// Size returns the most workers that a stage can have in this collection. Each has a
// stack of its own, so stopped mutators beyond the number of CPUs do not count.
func (c *Crew) Size() int { return max(c.threadCount(), min(1+c.standing, max(2, runtime.NumCPU()))) }

// Run is a stage: it returns when all packets have run, with those they added.
// If one panics, so does Run, once the others have stopped.
func (c *Crew) Run() {
	seats := c.Size()
	c.mu.Lock()
	c.open, c.seats, c.seated = true, seats, 0
	c.stage++
	c.vacancy.Store(true)
	c.announce()
	c.mu.Unlock()

	var h taskapi.Handle
	c.tasks.Launch(&h, func(taskapi.Batch) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.join()
	}, nil, max(1, seats-c.standing), 1, 1)
	c.tasks.Sync(h)

	c.mu.Lock()
	defer c.mu.Unlock()
	for c.open || c.running > 0 {
		c.await()
	}
	if c.failure != nil {
		panic(c.failure)
	}
}

// Enlist counts in one of so many mutators as it stops, and returns the shift for it to pass to
// Standby. It must not run beside a stage.
func (c *Crew) Enlist(mutators int) (shift uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.standing, c.mutators = c.standing+1, mutators
	return c.shift
}

// Standby helps with every stage until the shift is dismissed.
func (c *Crew) Standby(shift uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.shift == shift {
		if !c.join() {
			c.await()
		}
	}
}

// Standing returns how many mutators are on the shift.
func (c *Crew) Standing() int { return c.standing }

// Help works in a stage, if one is open and has a seat. Any thread may call it.
func (c *Crew) Help() bool {
	if !c.vacancy.Load() {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.join()
}

// Dismiss ends the shift, and returns how many mutators were on it.
func (c *Crew) Dismiss() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.standing
	c.standing = 0
	c.shift++
	c.announce()
	return n
}

// join takes a seat, if there is one, and works until the stage closes.
func (c *Crew) join() bool {
	if !c.open || c.seated == c.seats {
		c.vacancy.Store(false)
		return false
	}
	worker, stage := c.seated, c.stage
	c.seated++
	for c.open && c.stage == stage {
		c.updateHunger()
		switch {
		case len(c.packets) > 0:
			c.run(c.pop(), worker)
		case c.running > 0:
			c.await()
		default:
			c.open = false
		}
	}
	c.announce()
	return true
}

// run releases the lock while p runs.
func (c *Crew) run(p Packet, worker int) {
	c.running++
	c.mu.Unlock()
	returned := false
	defer func() {
		c.mu.Lock()
		c.running--
		if !returned {
			c.failure, c.open = taskapi.NewPanicError(recover()), false
			c.announce()
		}
	}()
	p(worker)
	returned = true
}

func (c *Crew) updateHunger() { c.hungry.Store(c.seated-c.running > len(c.packets)) }

func (c *Crew) announce() {
	c.announcements.Add(1)
	c.changed.Broadcast()
}

// await releases the lock until the next announcement.
func (c *Crew) await() {
	seen, threads := c.announcements.Load(), max(c.seats, c.mutators)
	c.mu.Unlock()
	Pause.Spin(threads, func() bool { return c.announcements.Load() != seen })
	c.mu.Lock()
	if c.announcements.Load() == seen {
		c.changed.Wait()
	}
}
