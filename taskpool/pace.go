package taskpool

import (
	"math/bits"
	"time"
)

// How a loop is split.
//
// A thread runs a piece of a job in batches. It queues the rest of the piece before
// each one, so thieves can take all but the batch in hand. If its queue is empty it
// queues the rest as two halves, and the first thief takes the far one.
//
//  1. The first batch of a piece is small, since its cost is unknown. Each later
//     one is up to maxGrowth times as large, and lasts at most maxBatch at the speed
//     of the one before. From a thread's last piece it takes only half, down to
//     minBatch, so that threads finish together.
//  2. A loop over items also stops inside a batch when another thread has nothing
//     to do, and queues the rest: see items.go.
//  3. Small batches are wasted on a loop of a few microseconds, and on a short one
//     that nobody helps with. After a run of such loops, a caller's next one of
//     about that size gets one batch for each thread. A thread times the front of
//     that batch, and goes back to rule 1 if it is slow.
const (
	minBatch  = 2 * time.Microsecond  // less is not worth the price of a steal
	maxBatch  = 30 * time.Microsecond // bounds the wait for a yield, or after a panic
	maxGrowth = 16

	briefLoop = 10 * time.Microsecond
	briefRun  = 16
	testPart  = 32 // a thread times one part in this many of its share
)

// A grain says how to cut one job into batches.
type grain struct {
	first, most int // bounds on a piece's first batch, and on any that is timed
	limit       int // if not zero, the caller's own bound
	share       int // if not zero, the size of a batch that starts at a multiple of it
}

// single is the grain of a job whose indices run one by one.
var single = grain{first: 1, most: 1, share: 1}

// rangeGrain is for a body that cannot stop inside a batch. Indices that have not
// run yet may cost more than any so far, so no batch is over half a thread's share.
func rangeGrain(n, threads int) grain {
	if n <= 2*threads {
		return grain{first: 1, most: 1}
	}
	most := (n-1)/(2*threads) + 1
	return grain{first: min(most/(2*maxGrowth)+1, 64), most: most}
}

// A pace is what a thread knows of its last batch. The zero pace has had none.
type pace struct {
	job   *job // nil if that batch was not timed
	size  int
	took  time.Duration
	start time.Duration // of the batch in hand, or zero

	tested time.Duration // when it finished timing the front of a share, or zero
	slow   bool          // what that showed
}

// next returns the size of the batch to cut from the front of p. Last says that its
// thread has nothing else queued.
func (c *pace) next(p piece, last bool) int {
	g, left := &p.Job.grain, p.Hi-p.Lo
	if g.share == 1 || g.share != 0 && !c.slow && p.Lo%g.share == 0 {
		c.job = nil
		return min(left, g.share)
	}
	if c.job != p.Job {
		c.job, c.start = p.Job, now()
		return min(left, g.first)
	}
	perNanosecond := float64(c.size) / float64(max(c.took, 1))
	size := float64(left)
	if last {
		size = max(size/2, perNanosecond*float64(minBatch))
	}
	size = min(size, perNanosecond*float64(maxBatch), float64(c.size)*maxGrowth)
	if most := min(left, g.most); size >= float64(most) {
		return most
	}
	return max(int(size), 1)
}

// run runs a batch that next has sized. It stops early in a share that proves slow,
// which would otherwise run to its end with no yield and no balancing. A launch is
// not tested, since that would cost it a second call into C.
func (c *pace) run(w *Worker, j *job, lo, hi int) (reached int) {
	if c.job != nil || c.tested != 0 || j.foreign || hi-lo == 1 {
		return j.body.run(w, lo, hi)
	}
	if c.start == 0 {
		c.start = now()
	}
	front, watch := lo+(hi-lo)/testPart+1, w.watch
	reached = j.body.run(w, lo, front)
	c.tested = now()
	c.slow = c.tested-c.start > maxBatch
	w.lastLoop = lastLoop{c.tested, w.lastLoop.recent && !c.slow}
	if c.slow || reached < front {
		return reached
	}
	w.watch = watch // a nested call may have begun a later one
	return j.body.run(w, front, hi)
}

// ran ends a batch of n indices, and returns how long it took if it was timed. One
// that stopped early may have just met slow items, so the next starts small again.
func (c *pace) ran(n int, early bool) time.Duration {
	if c.job == nil {
		return 0
	}
	c.size, c.took = n, now()-c.start
	if c.start += c.took; early {
		c.job = nil
	}
	return c.took
}

// A streak counts one caller's brief loops in a row, of sizes within a power of two.
type streak int16

// add counts a finished loop. A long one may have lost its balance to the streak,
// so the next streak must be far longer before it is believed.
func (s *streak) add(took time.Duration, alone bool) {
	switch {
	case took <= briefLoop, alone && took <= minSlice:
		*s = min(*s+1, briefRun)
	case took > minSlice && *s == briefRun:
		*s = -briefRun * briefRun
	default:
		*s = min(*s, 0)
	}
}

// A lastLoop is when a caller last read the clock for a loop. While its loops follow each
// other closely, that time stands in for the start of the next, which then reads the clock
// once and not three times. A start that is too early is safe: the front of the share looks
// slow, so the loop goes back to rule 1.
type lastLoop struct {
	at     time.Duration
	recent bool // the loop before was close enough
}

// A trial times one whole loop or launch for its caller. The zero trial does nothing.
type trial struct {
	streak      *streak
	start, left time.Duration // the time, and what was left of the time slice
	borrowed    bool          // start is that of a lastLoop
}

// plan settles the grain of a job of n indices.
func (w *Worker) plan(j *job, n int, g grain) trial {
	if n <= 2 {
		j.grain = single
		return trial{}
	}
	t := trial{streak: &w.streaks[bits.Len(uint(n))], left: w.slice.left}
	if *t.streak == briefRun {
		g.share = (n-1)/w.pool.width() + 1
	}
	if g.limit != 0 && g.share > g.limit {
		g.share = 0
	}
	j.grain = g
	last := &w.lastLoop
	if t.borrowed = last.recent && g.share > 1 && !j.foreign; !t.borrowed {
		start := now()
		last.at, last.recent = start, start-last.at < briefLoop
	}
	t.start = last.at
	return t
}

// end counts the loop towards w's streak and time slice. A loop that ran alone on
// its caller has delayed nobody more than a plain loop would, so it uses up no slice.
func (t *trial) end(w *Worker, alone bool) {
	// A loop with a borrowed start is not timed. If it was long, the next one will look slow.
	if t.streak == nil || t.borrowed && alone && w.lastLoop.recent {
		return
	}
	took := now() - t.start
	t.streak.add(took, alone)
	if alone {
		w.slice.left = max(w.slice.left, t.left)
	} else if w.slice.left == t.left { // no batch was timed
		w.slice.left -= took
	}
}
