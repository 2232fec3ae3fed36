package taskpool

import (
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool/internal/deque"
)

const (
	keepLaunches = 256 // records that a guest keeps for its next group
	keepSpares   = 32  // levels of nested launches whose guests stay with their openers
)

var _ taskapi.TaskSystem = (*Pool)(nil)

// A launchGroup is what a [taskapi.Handle] names. Each has a guest, and so a
// queue, to itself: groups can be synced in any order, and Sync still finds its
// own tasks at the bottom of a queue.
type launchGroup struct {
	scope  scope
	guest  *Worker // nil while the group is not open
	opener *Worker // the worker of the batch that opened the group, or nil
	mark   deque.Mark
	arena  taskapi.Arena

	records []*launch // the first used are live
	used    int
	tasks   int   // in all launches
	trial   trial // of the last launch
}

type launch struct {
	job
	f    taskapi.Func
	data []byte
	grid taskapi.Grid
}

func (l *launch) run(w *Worker, lo, hi int) int {
	l.f(taskapi.Batch{
		Data: l.data, Grid: l.grid, Begin: lo, End: hi,
		ThreadIndex: w.index, ThreadCount: w.pool.Threads(), Context: w,
	})
	return hi
}

// Alloc implements [taskapi.TaskSystem].
func (p *Pool) Alloc(h *taskapi.Handle, size, align int) []byte {
	return p.open(h).arena.Alloc(size, align)
}

// Launch implements [taskapi.TaskSystem]. It only queues: idle workers start on
// the tasks at once, and the caller joins them in Sync. The Context of each batch
// is its [*Worker]. A handle with no Parent may be handed from one goroutine to
// another.
func (p *Pool) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, count0, count1, count2 int) {
	grid := taskapi.Grid{count0, count1, count2}
	size := grid.Len()
	g := p.open(h)
	if size == 0 {
		return
	}
	if g.used == len(g.records) {
		l := &launch{job: job{scope: &g.scope, foreign: true}}
		l.body = l
		g.records = append(g.records, l)
	}
	l := g.records[g.used]
	l.f, l.data, l.grid = f, data, grid
	g.trial = g.guest.plan(&l.job, size, rangeGrain(size, p.width()))
	g.used++
	g.tasks += size
	g.guest.offer(piece{Job: &l.job, Hi: size}, 1)
}

// Sync implements [taskapi.TaskSystem].
func (p *Pool) Sync(h taskapi.Handle) {
	if h.Group == nil {
		return
	}
	g := groupOf(h)
	w := g.guest
	defer w.join(&g.scope, g.end)
	if first, ok := w.queue.Pop(g.mark); ok {
		w.work(first, g.mark, g.tasks, new(pace))
	} else {
		g.scope.add(g.tasks)
	}
}

func groupOf(h taskapi.Handle) *launchGroup {
	g, _ := h.Group.(*launchGroup)
	if g == nil || g.guest == nil {
		panic("taskpool: the handle is another system's, or has been synced; start with an empty one")
	}
	return g
}

func (p *Pool) open(h *taskapi.Handle) *launchGroup {
	if h.Group != nil {
		return groupOf(*h)
	}
	var w *Worker
	opener, _ := h.Parent.(*Worker)
	if opener == nil || opener.pool != p {
		w, opener = p.lease(), nil
	} else {
		if w, opener.spare = opener.spare, nil; w == nil {
			w = p.lease()
			w.releaseSpares() // or it would join them to its opener's chain, out of any launch's reach
		}
		w.inherit(opener.index, opener.stolen, opener.depth.Load()+1)
	}
	g := &w.launches
	g.guest, g.opener, g.mark = w, opener, w.queue.Mark()
	g.scope.open(w.stolen)
	h.Group = g
	return g
}

func (w *Worker) releaseSpares() {
	for w.spare != nil {
		spare := w.spare
		w.spare, spare.spare = spare.spare, nil
		w.pool.guests.Release(spare.seat)
	}
}

// end recycles a finished group, and raises its panic.
func (g *launchGroup) end() {
	w, opener := g.guest, g.opener
	failure, exiting := g.scope.takeFailure(), w.takeExit() != nil
	for _, l := range g.records[:g.used] {
		l.f, l.data = nil, nil
	}
	if g.used > keepLaunches {
		g.records, w.littered = nil, true
	}
	g.trial.end(w, false)
	g.used, g.tasks, g.trial = 0, 0, trial{}
	g.arena.Reset()
	g.guest = nil
	if opener != nil && opener.spare == nil && w.depth.Load() <= keepSpares {
		w.tidy()
		opener.spare = w
	} else {
		w.release()
	}
	raise(failure, exiting, opener)
}
