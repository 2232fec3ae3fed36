package taskapi

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batchesPerThread trades the cost of a call against an even finish.
const batchesPerThread = 8

// Goroutines is the [TaskSystem] that starts plain goroutines for each launch.
// It holds nothing between calls, so it needs no closing.
type Goroutines struct{ threads int }

// NewGoroutines returns a system that gives each outermost call up to threads
// goroutines, counting the caller. Zero or less means GOMAXPROCS.
func NewGoroutines(threads int) *Goroutines {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Goroutines{threads}
}

// A thread is the right to run batches under one index of one outermost call.
type thread struct {
	system *Goroutines
	index  int
	spare  chan int // the call's unused indices
}

type group struct {
	// Only the handle's goroutine uses these.
	opener *thread
	arena  Arena
	first  *launch
	last   *launch

	helpers sync.WaitGroup
	failure atomic.Pointer[PanicError] // the first; once set, no batch starts
}

type launch struct {
	f     Func
	data  []byte
	grid  Grid
	tasks int
	next  atomic.Int64 // the first task that nobody has claimed

	// The group's next launch, which may have found no spare index: whoever
	// finishes this one goes on to it.
	later atomic.Pointer[launch]
}

// Alloc implements [TaskSystem].
func (s *Goroutines) Alloc(h *Handle, size, align int) []byte {
	return s.open(h).arena.Alloc(size, align)
}

// Launch implements [TaskSystem].
func (s *Goroutines) Launch(h *Handle, f Func, data []byte, count0, count1, count2 int) {
	g := s.open(h)
	l := &launch{f: f, data: data, grid: Grid{count0, count1, count2}}
	l.tasks = l.grid.Len()
	if g.last == nil {
		g.first = l
	} else {
		g.last.later.Store(l)
	}
	g.last = l

	spare := g.opener.spare
	for range l.tasks {
		select {
		case index := <-spare:
			g.helpers.Go(func() {
				defer func() { spare <- index }()
				g.work(l, &thread{s, index, spare})
			})
		default:
			return // Sync runs what is left
		}
	}
}

// Sync implements [TaskSystem].
func (s *Goroutines) Sync(h Handle) {
	if h.Group == nil {
		return
	}
	g := h.Group.(*group)
	defer g.helpers.Wait() // in case a task calls Goexit on this goroutine
	g.work(g.first, g.opener)
	g.helpers.Wait()
	if p := g.failure.Load(); p != nil {
		panic(p)
	}
}

func (s *Goroutines) open(h *Handle) *group {
	if h.Group == nil {
		opener, nested := h.Parent.(*thread)
		if !nested || opener.system != s {
			opener = &thread{system: s, spare: make(chan int, s.threads)}
			for index := 1; index < s.threads; index++ {
				opener.spare <- index
			}
		}
		h.Group = &group{opener: opener}
	}
	return h.Group.(*group)
}

// work runs batches of l and of later launches until none is left to claim.
func (g *group) work(l *launch, t *thread) {
	returned := false
	defer func() {
		if !returned {
			g.failure.CompareAndSwap(nil, NewPanicError(recover()))
		}
	}()
	for l != nil && g.failure.Load() == nil {
		size := int64(max(1, l.tasks/(t.system.threads*batchesPerThread)))
		begin := l.next.Add(size) - size
		if begin >= int64(l.tasks) {
			l = l.later.Load()
			continue
		}
		l.f(Batch{
			Data: l.data, Grid: l.grid,
			Begin: int(begin), End: int(min(begin+size, int64(l.tasks))),
			ThreadIndex: t.index, ThreadCount: t.system.threads, Context: t,
		})
	}
	returned = true
}
