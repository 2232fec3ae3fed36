package taskpool

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"example.com/weft.git/taskpool/internal/idle"
	"example.com/weft.git/taskpool/internal/roster"
	"example.com/weft.git/taskpool/internal/topology"
)

// maxWorkers bounds the lists of victims, which take the square of it.
const maxWorkers = 4096

// Options configure a pool. The zero Options suit most uses.
type Options struct {
	// Workers is the number of goroutines that the pool starts. Each caller
	// works beside them, so zero means GOMAXPROCS-1, and at least one.
	Workers int
	// Affinity pins the workers to CPUs. By default they are not pinned.
	Affinity Affinity
	// Name identifies the pool in logs and profiles, where its workers carry the
	// pprof labels "taskpool" and "worker".
	Name string
	// Logger receives an event when the pool starts, pins a worker and closes.
	// The zero Logger is silent.
	Logger zerolog.Logger
}

// A Pool runs tasks on a fixed set of workers and on the goroutines that wait
// for those tasks. Any number of goroutines may use one at once. Get one
// from [Default] or [New].
type Pool struct {
	// These are fixed once New returns, but for the atomics, which seldom change.
	workers    []*Worker
	idlers     *idle.Tracker
	hunger     *hunger
	foreign    *foreignWords
	guestCache []guestSlot
	cpus       []topology.CPU // of each worker, or nil
	name       string
	log        zerolog.Logger
	bubbled    bool // it was made in a synctest bubble
	elastic    bool // it follows GOMAXPROCS
	closed     atomic.Bool
	active     atomic.Int32 // how many of the workers may take work; see resize

	_        [cacheLine]byte
	requests atomic.Uint32 // see ask
	alarm    alarm
	_        [cacheLine]byte

	guests  roster.Roster[Worker]
	made    atomic.Uint32 // Workers, guests included
	running sync.WaitGroup
	closing sync.Once
}

// hunger counts the workers and waiters that are looking for work.
type hunger struct {
	atomic.Int32
	_ [cacheLine - 4]byte
}

var defaultPool = sync.OnceValue(func() (p *Pool) {
	workers := min(max(runtime.NumCPU(), runtime.GOMAXPROCS(0), 2)-1, maxWorkers)
	outsideBubble(func() { p, _ = newPool(Options{Name: "default", Workers: workers}, true) }) // nothing here can fail
	p.closing.Do(func() {})                                                                    // it is shared, so no one user may close it
	return p
})

// Default returns the pool that a nil [Runner] stands for. It starts on first
// use, and lasts as long as the process: its Close does nothing.
//
// It uses as many threads as GOMAXPROCS says, and follows that as it changes, up
// to the number of CPUs or its first value, whichever is more.
func Default() *Pool { return defaultPool() }

// New starts a pool. Close it to stop its workers.
func New(o Options) (*Pool, error) { return newPool(o, false) }

func newPool(o Options, elastic bool) (*Pool, error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return nil, fmt.Errorf("taskpool: Workers is %d; it must be from 1 to %d, or 0 for the default", o.Workers, maxWorkers)
	}
	n := cmp.Or(o.Workers, o.Affinity.listed, runtime.GOMAXPROCS(0)-1, 1)
	cpus, err := o.Affinity.place(n)
	if err != nil {
		return nil, fmt.Errorf("taskpool: cannot pin workers: %w", err)
	}

	p := &Pool{workers: make([]*Worker, n), hunger: new(hunger), guestCache: newGuestCache(n), cpus: cpus, name: cmp.Or(o.Name, "unnamed"), elastic: elastic}
	p.foreign, p.bubbled = new(foreignWords), inBubble()
	p.active.Store(int32(n))
	p.makeAlarm()
	p.log = o.Logger.With().Str("pool", p.name).Logger()
	p.idlers = idle.NewTracker(n, func() bool { return p.closed.Load() || p.hasWork(nil) })
	for i := range p.workers {
		p.workers[i] = newWorker(p)
		p.workers[i].index, p.workers[i].pinned = i+1, cpus != nil
	}
	p.resize()
	for i, w := range p.workers {
		w.victims = p.victimsOf(i)
		if err := p.start(w); err != nil {
			p.stop()
			return nil, err
		}
	}
	p.log.Info().Int("workers", n).Bool("pinned", cpus != nil).Msg("pool started")
	return p, nil
}

// victimsOf returns the other workers than the ith, nearest first. Workers that
// are not pinned have no place, so each starts with the next.
func (p *Pool) victimsOf(i int) []*Worker {
	if p.cpus == nil {
		return slices.Concat(p.workers[i+1:], p.workers[:i])
	}
	var victims []*Worker
	for _, other := range topology.Neighbours(p.cpus, i) {
		victims = append(victims, p.workers[other])
	}
	return victims
}

// start gives a worker a goroutine, and another if a task ends that one.
func (p *Pool) start(w *Worker) error {
	serve := func() {
		defer func() {
			if !p.closed.Load() { // a task called runtime.Goexit
				p.restart(w)
			}
		}()
		w.serve()
	}
	if !w.pinned {
		p.running.Go(serve)
		return nil
	}
	cpu := p.cpus[w.index-1]
	p.running.Add(1)
	if err := topology.Go(cpu.ID, serve, p.running.Done); err != nil {
		p.running.Done()
		return fmt.Errorf("taskpool: cannot pin worker %d to CPU %d: %w", w.index, cpu.ID, err)
	}
	p.log.Debug().Int("worker", w.index).Int("cpu", cpu.ID).Int("core", cpu.Core).Int("node", cpu.Node).Msg("worker pinned")
	return nil
}

// restart keeps the pool's capacity even if the worker's CPU has been taken away.
func (p *Pool) restart(w *Worker) {
	if err := p.start(w); err != nil {
		p.log.Warn().Err(err).Msg("worker goes on unpinned")
		w.pinned = false
		p.restart(w)
	}
}

// Close stops the workers, and returns once they have finished the tasks that
// they had taken. No task is lost: calls in progress, and later ones, go on
// with their callers as their only workers. Close may be called more than once,
// but not from one of the pool's own tasks.
func (p *Pool) Close() {
	p.closing.Do(func() {
		p.stop()
		s := p.Stats()
		p.log.Info().Uint64("tasks", s.Tasks).Uint64("steals", s.Steals).Uint64("parks", s.Parks).Msg("pool closed")
	})
}

func (p *Pool) stop() {
	p.closed.Store(true)
	p.idlers.Wake(len(p.workers))
	p.wakeReserves()
	p.running.Wait()
}

// Threads returns how many goroutines can work on one call: the workers and
// the caller. It is the ThreadCount of the pool's batches, and never changes: the
// default pool uses fewer while GOMAXPROCS is lower.
func (p *Pool) Threads() int { return len(p.workers) + 1 }
