package taskpool

import "time"

const (
	// A batch costs tens of nanoseconds and a steal hundreds, so work shorter
	// than minBatch is not worth dividing. MaxBatch bounds how long the others
	// can be kept waiting at the end of a loop, or after a panic.
	minBatch = 1500 * time.Nanosecond
	maxBatch = 30 * time.Microsecond

	maxProbe   = 64      // indices in a first batch, whose cost is unknown
	maxGrowth  = 16      // from one batch to the next
	maxUntimed = 1 << 14 // indices in a batch that is sized without the clock
	taperTo    = 256     // the last batch of a job is this fraction of it
)

// A pace sizes the batches that one goroutine cuts from its pieces.
//
// Reading the clock costs as much as a batch, so a job starts untimed: a small
// probe, then a few large batches. That is all that a tiny job ever sees. A job
// that lasts long enough to be stolen from is timed from then on, and its
// batches shrink as its pieces do, so that all threads finish together.
//
// No clock warns of a cost that lies in the last few indices, as it does in
// sorted input. So the batches at a job's very end halve as they near it, unless
// jobs of about that size have been too short to hide such a cost.
type pace struct {
	threads   int
	contested bool // someone has stolen from the job

	job   *job
	size  int           // of the last batch
	start time.Duration // of the last batch, if that was timed
}

// largestBatch bounds the batches of a job of n indices, whatever the clock says:
// the indices that it has not seen may cost more.
func largestBatch(n, threads int) int { return max(1, n/(2*threads)) }

// next returns the size of the batch to cut from the front of p.
func (c *pace) next(p piece) int {
	left := p.Hi - p.Lo
	if p.Job.batch != 0 {
		return min(left, p.Job.batch)
	}
	most := largestBatch(p.Job.size, c.threads)
	if c.job != p.Job {
		c.job, c.size, c.start = p.Job, 0, 0
	}
	last := c.start
	if c.contested || most > maxUntimed {
		c.start = now()
	}
	size := min(c.size, most/maxGrowth+1) * maxGrowth
	switch {
	case c.size == 0:
		size = min(most/256, maxProbe)
	case last != 0:
		perNanosecond := float64(c.size) / float64(max(1, c.start-last))
		timely := perNanosecond * float64(maxBatch)
		if c.contested {
			timely = min(timely, max(float64(left/2), perNanosecond*float64(minBatch)))
			most /= 4
		}
		size = int(min(float64(size), timely))
	case c.start != 0: // the first timed batch
		size = min(c.size, most/16)
	}
	if c.size = max(min(size, most), 1); left-c.size <= c.size/4 {
		c.size = left // leave no crumb
	}
	if end := p.Job.size; p.Job.taper {
		c.size = min(c.size, max((end-p.Lo)/2, end/taperTo))
	}
	return c.size
}
