package taskpool

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"example.com/weft.git/taskpool/internal/netpoll"
)

// Go lets a goroutine keep its processor for 10 ms, so a loop on every core would
// delay all other goroutines by that much. Threads yield after a time slice instead.
const (
	minSlice = 500 * time.Microsecond
	maxSlice = 10 * time.Millisecond

	// Reading the clock costs more than a fork, or a tiny task of a group. So it is
	// read once in unitsPerLook indices or forks that run in place, and while a group's
	// tasks are brief, once in tasksPerLook of those.
	unitsPerLook = 2048
	tasksPerLook = 16
)

// yields counts those of every pool, since all share the processors.
var yields atomic.Int64

// A timeSlice is how long a Worker may go on before it yields. Only time spent on
// tasks counts, so a caller with a short loop now and then seldom yields.
type timeSlice struct {
	left   time.Duration
	looked time.Duration // when look last read the clock in this call, or zero
	units  int           // run since then
	number uint          // counts the slices

	polled   bool              // only every other yield waits for the network, which costs more
	runnable [1]metrics.Sample // kept here, since metrics.Read would move it to the heap
}

func (s *timeSlice) over() bool { return s.left < 0 }

// ended reports whether the slice of that number is over. A task's nested calls may
// have begun the next one.
func (s *timeSlice) ended(number uint) bool { return s.over() || s.number != number }

// resume starts the clock on work of unknown cost, so the first look comes at once.
func (s *timeSlice) resume(at time.Duration) { s.looked, s.units = at, unitsPerLook }

// look charges the time since the last look, if there was one, and returns it.
func (s *timeSlice) look() (took time.Duration) {
	end := now()
	if s.looked != 0 {
		took = end - s.looked
	}
	s.left, s.looked, s.units = s.left-took, end, 0
	return took
}

// countTask counts one of a group's tasks. After slow ones, the next look comes at once.
func (s *timeSlice) countTask() {
	if s.units += unitsPerLook / tasksPerLook; s.units > unitsPerLook && s.look() > maxBatch {
		s.units = unitsPerLook
	}
}

// spend counts work that ran in place, outside any timed batch.
func (w *Worker) spend(units int) {
	if w.slice.units += units; w.slice.units > unitsPerLook {
		w.yieldIfDue()
	}
}

func (w *Worker) yieldIfDue() {
	if w.slice.look(); w.slice.over() {
		w.endSlice(true)
	}
}

// endSlice starts a new slice, and returns the time. If yield is set, it first lets
// other goroutines run.
func (w *Worker) endSlice(yield bool) time.Duration {
	procs := w.pool.resize()
	before, start := yields.Add(1), now()
	if yield && !w.pinned { // a locked thread is slow to get its processor back
		runtime.Gosched()
		// If the pool has every processor, none is free to poll the network.
		if w.slice.polled = !w.slice.polled; w.slice.polled && procs <= w.pool.width() && w.pool.hunger.Load() == 0 {
			netpoll.Await()
		}
	}
	end := now()
	w.slice.number++
	w.slice.left, w.slice.looked = sliceAfter(end-start, procs, int(yields.Load()-before)+1), end
	return end
}

// sliceAfter returns the slice of a thread that was away while so many yields passed.
//
// A neighbour that never yields keeps a processor for 10 ms, and would leave the loop
// a twentieth of the machine. So a slice lasts half as long as the turns that others
// took meanwhile. Among threads that all yield, it shrinks to minSlice.
func sliceAfter(away time.Duration, procs, yields int) time.Duration {
	turn := away * time.Duration(procs) / time.Duration(yields)
	return min(max(turn/2, minSlice), maxSlice)
}

// othersWait reports whether goroutines are waiting for a processor. A yield does
// not reach those queued on other processors: Go looks there only once w has parked.
func (w *Worker) othersWait() bool {
	sample := w.slice.runnable[:]
	sample[0].Name = "/sched/goroutines/runnable:goroutines"
	metrics.Read(sample)
	return sample[0].Value.Uint64() > 1 // one may be the empty goroutine that hurry starts
}
