package taskpool

import (
	"math/bits"
	"time"
)

const (
	briefJob   = 8 * time.Microsecond // too short to gain from balancing
	longJob    = 200 * time.Microsecond
	habitAfter = 32   // brief jobs in a row
	recheck    = 4    // of them again, after a job that was taken for brief and was not quite
	distrust   = 1024 // more of them, after one that was long
	calmAfter  = 8    // jobs in a row that were not long
	spotCheck  = 8    // after which one in this many jobs of new sizes is timed
)

// A habit remembers that one Worker's jobs of some size have been brief, or
// over before any other thread came. Such a job is cut into just one batch for
// each thread, which spares it the probes and the clock. A wrong guess costs one
// job its balancing, and never its threads.
type habit struct {
	size   int
	streak int
}

type habits struct {
	bySize [8]habit
	// calm counts the jobs since the last long one, by the bit length of their
	// size, which serves callers whose sizes never repeat.
	calm     [bits.UintSize]uint8
	newSizes uint8
}

func (h *habits) of(size int) *habit { return &h.bySize[uint64(size)*goldenRatio>>61] }

// A trial times one job for a habit. The zero trial does nothing.
type trial struct {
	habit *habit
	calm  *uint8
	start time.Duration
}

// plan sets the size of a job, and its batches if a habit says what they are.
func (w *Worker) plan(j *job, size int) trial {
	j.size, j.batch, j.taper = size, 0, false
	threads := w.pool.Threads()
	if size < 4*threads {
		j.batch = 1
		return trial{}
	}
	h, calm := w.habits.of(size), &w.habits.calm[bits.Len(uint(size))]
	j.taper = size >= taperTo && *calm < calmAfter
	if h.size != size {
		*h = habit{size: size}
		if w.habits.newSizes++; !j.taper && w.habits.newSizes%spotCheck != 0 {
			return trial{}
		}
	}
	if h.streak >= habitAfter {
		j.batch = (size-1)/threads + 1
	}
	return trial{h, calm, now()}
}

// end learns from a finished job. If no thread came to share it, then no way of
// cutting it would have done better, and a habit can stand untested.
func (t trial) end(shared bool) {
	h := t.habit
	if h == nil || h.streak >= habitAfter && !shared {
		return
	}
	took := now() - t.start
	if took >= longJob {
		*t.calm = 0
	} else if *t.calm < calmAfter {
		*t.calm++
	}
	switch {
	case took <= briefJob, took < longJob && !shared:
		h.streak = min(h.streak+1, habitAfter)
	case h.streak < habitAfter:
		h.streak = min(h.streak, 0)
	case took < longJob: // perhaps only an interrupt
		h.streak -= recheck
	default:
		h.streak = -distrust
	}
}
