package taskpool

import "time"

const (
	briefJob   = 8 * time.Microsecond // too short to gain from balancing
	longJob    = 200 * time.Microsecond
	habitAfter = 32   // brief jobs in a row
	recheck    = 4    // of them again, after a job that was taken for brief and was not quite
	distrust   = 1024 // more of them, after one that was long
)

// A habit remembers that one Worker's jobs of some size have been brief. Such a
// job is cut into just one batch for each thread, which spares it the probes and
// the clock. A wrong guess costs one job its balancing, and never its threads.
type habit struct {
	size   int
	streak int
}

type habits [8]habit

func (h *habits) of(size int) *habit { return &h[uint64(size)*goldenRatio>>61] }

// A trial times one job for a habit. The zero trial does nothing.
type trial struct {
	habit *habit
	start time.Duration
}

// plan sets the size of a job, and its batches if a habit says what they are.
func (w *Worker) plan(j *job, size int) trial {
	j.size, j.batch = size, 0
	threads := w.pool.Threads()
	if size < 4*threads {
		j.batch = 1
		return trial{}
	}
	h := w.habits.of(size)
	if h.size != size {
		*h = habit{size: size}
		return trial{}
	}
	if h.streak >= habitAfter {
		j.batch = (size-1)/threads + 1
	}
	return trial{h, now()}
}

// end learns from a finished job. If no thread came to share it, then no way of
// cutting it would have done better, and a habit can stand untested.
func (t trial) end(shared bool) {
	h := t.habit
	if h == nil || h.streak >= habitAfter && !shared {
		return
	}
	switch took := now() - t.start; {
	case took <= briefJob:
		h.streak = min(h.streak+1, habitAfter)
	case h.streak < habitAfter:
		h.streak = min(h.streak, 0)
	case took < longJob: // perhaps only an interrupt
		h.streak -= recheck
	default:
		h.streak = -distrust
	}
}
