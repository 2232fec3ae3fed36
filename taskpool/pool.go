package taskpool

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/weft.git/taskpool/internal/idle"
	"example.com/weft.git/taskpool/internal/roster"
)

// Options configure a pool. The zero Options are those of [Default].
type Options struct {
	// Workers is the number of goroutines that the pool starts. Each caller
	// works beside them, so zero means GOMAXPROCS-1, and at least one.
	Workers int
}

// A Pool runs tasks on a fixed set of workers and on the goroutines that wait
// for those tasks. Any number of goroutines may use one at once.
type Pool struct {
	// These are fixed once New returns, but for closed.
	workers []*Worker
	crew    *idle.Crew
	hunger  *hunger
	lobby   []lobbySlot
	closed  atomic.Bool

	guests  roster.Roster[Worker]
	running sync.WaitGroup
}

// hunger counts the workers and waiters that are looking for work. It is an
// allocation of its own, free of pointers, so that C may read it.
type hunger struct {
	atomic.Int32
	_ [cacheLine - 4]byte
}

var defaultPool = sync.OnceValue(func() *Pool {
	p, _ := New(Options{}) // the zero Options are valid
	return p
})

// Default returns the pool that a nil [Runner] stands for. It starts on first
// use, and lasts as long as the process.
func Default() *Pool { return defaultPool() }

// New starts a pool. Close it to stop its workers.
func New(o Options) (*Pool, error) {
	if o.Workers < 0 {
		return nil, fmt.Errorf("taskpool: Workers is %d", o.Workers)
	}
	if o.Workers == 0 {
		o.Workers = max(1, runtime.GOMAXPROCS(0)-1)
	}
	p := &Pool{workers: make([]*Worker, o.Workers), hunger: new(hunger), lobby: newLobby(o.Workers)}
	p.crew = idle.NewCrew(o.Workers, func() bool { return p.closed.Load() || p.hasWork(nil) })
	for i := range p.workers {
		p.workers[i] = newWorker(p)
		p.workers[i].index = i + 1
	}
	for _, w := range p.workers {
		w.victims = p.workers
		p.running.Go(w.serve)
	}
	return p, nil
}

// Close stops the workers, and returns once they have finished the tasks that
// they had taken. No task is lost: calls in progress, and later ones, go on
// with their callers as their only workers. Close may be called more than once,
// but not from one of the pool's own tasks.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.crew.Wake(len(p.workers))
	p.running.Wait()
}

// Threads returns how many goroutines can work on one call: the workers and
// the caller. It is the ThreadCount of the pool's batches.
func (p *Pool) Threads() int { return len(p.workers) + 1 }

// IdleWord returns the address of a count that is above zero while a worker or
// a waiter has nothing to do. It lets foreign code run a task in place, without
// calling Go, when nobody would take it. The address is stable and its memory
// holds no Go pointers, so it can be pinned and given to C. Read it atomically,
// and never write it.
func (p *Pool) IdleWord() *atomic.Int32 { return &p.hunger.Int32 }
