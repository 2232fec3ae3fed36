package taskapi

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batchesPerThread is about how many batches a launch is split into for each
// goroutine. More balance the load better, and fewer cost fewer calls.
const batchesPerThread = 8

// Goroutines is the [TaskSystem] that starts plain goroutines for each launch.
// It holds nothing between calls, so it needs no closing.
type Goroutines struct{ threadCount int }

// NewGoroutines returns a system that gives each outermost call up to threads
// goroutines, counting the caller. That is its batches' ThreadCount. Zero or
// less means GOMAXPROCS.
func NewGoroutines(threads int) *Goroutines {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Goroutines{threads}
}

// A batchContext is the [Batch.Context] of the batches that one goroutine runs.
// Each outermost call has its own set of thread indices. The caller has index 0,
// and every other goroutine holds one from freeIndices for as long as it runs.
type batchContext struct {
	system      *Goroutines
	index       int      // the ThreadIndex
	freeIndices chan int // shared by all contexts of the outermost call
}

type group struct {
	// Only the handle's goroutine uses these.
	owner *batchContext // the context in which Sync runs batches
	arena Arena
	first *launch
	last  *launch

	goroutines sync.WaitGroup             // those that Launch started
	failure    atomic.Pointer[PanicError] // the first; once set, no batch starts
}

type launch struct {
	f        Func
	data     []byte
	grid     Grid
	tasks    int
	nextTask atomic.Int64 // the first task that nobody has claimed

	// The group's next launch, stored by Launch. It may have found no free index
	// and started no goroutine, so those that finish this one go on to it.
	nextLaunch atomic.Pointer[launch]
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
		g.last.nextLaunch.Store(l)
	}
	g.last = l

	freeIndices := g.owner.freeIndices
	for range l.tasks {
		select {
		case index := <-freeIndices:
			g.goroutines.Go(func() {
				defer func() { freeIndices <- index }()
				g.work(l, &batchContext{s, index, freeIndices})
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
	defer g.goroutines.Wait() // in case a task calls Goexit on this goroutine
	g.work(g.first, g.owner)
	g.goroutines.Wait()
	if p := g.failure.Load(); p != nil {
		panic(p)
	}
}

// open returns the group of h, and makes one if h is empty. A nested group uses
// the indices of its outermost call.
func (s *Goroutines) open(h *Handle) *group {
	if h.Group == nil {
		owner, nested := h.Parent.(*batchContext)
		if !nested || owner.system != s {
			owner = &batchContext{system: s, freeIndices: make(chan int, s.threadCount)}
			for index := 1; index < s.threadCount; index++ {
				owner.freeIndices <- index
			}
		}
		h.Group = &group{owner: owner}
	}
	return h.Group.(*group)
}

// work runs batches of l and of later launches until none is left to claim.
func (g *group) work(l *launch, c *batchContext) {
	returned := false
	defer func() {
		if !returned {
			g.failure.CompareAndSwap(nil, NewPanicError(recover()))
		}
	}()
	for l != nil && g.failure.Load() == nil {
		size := int64(max(1, l.tasks/(c.system.threadCount*batchesPerThread)))
		begin := l.nextTask.Add(size) - size
		if begin >= int64(l.tasks) {
			l = l.nextLaunch.Load()
			continue
		}
		l.f(Batch{
			Data: l.data, Grid: l.grid,
			Begin: int(begin), End: int(min(begin+size, int64(l.tasks))),
			ThreadIndex: c.index, ThreadCount: c.system.threadCount, Context: c,
		})
	}
	returned = true
}
