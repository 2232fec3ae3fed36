package taskpool

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNextBatchFollowsFromTheLast(t *testing.T) {
	j := &job{grain: rangeGrain(400_000, 2)}
	for name, c := range map[string]struct {
		pace pace
		left int
		last bool
		want int
	}{
		"the first is small":         {pace{}, 200_000, false, 64},
		"growth is bounded":          {pace{job: j, size: 64, took: 1}, 200_000, false, 64 * maxGrowth},
		"time is bounded":            {pace{job: j, size: 100, took: 2 * maxBatch}, 200_000, false, 50},
		"slow items go one by one":   {pace{job: j, size: 64, took: time.Hour}, 200_000, false, 1},
		"half a share at most":       {pace{job: j, size: 50_000, took: 1}, 200_000, false, 100_000},
		"the last piece is halved":   {pace{job: j, size: 1000, took: maxBatch}, 600, true, 300},
		"another is not":             {pace{job: j, size: 1000, took: maxBatch}, 600, false, 600},
		"nor is one too brief":       {pace{job: j, size: 1000, took: minBatch}, 600, true, 600},
		"another job's pace is void": {pace{job: new(job), size: 1000, took: 1}, 200_000, false, 64},
	} {
		assert.Equal(t, c.want, c.pace.next(piece{Job: j, Hi: c.left}, c.last), name)
	}
}

func TestAStreakFormsAndBreaks(t *testing.T) {
	var s streak
	formsAfter := func(took time.Duration, alone bool) (loops int) {
		for ; s < briefRun && loops < 1000; loops++ {
			s.add(took, alone)
		}
		return loops
	}
	assert.Equal(t, 1000, formsAfter(2*briefLoop, false))
	assert.Equal(t, 1000, formsAfter(2*minSlice, true))
	assert.Equal(t, briefRun, formsAfter(2*briefLoop, true))
	s.add(2*briefLoop, false)
	assert.Equal(t, briefRun, formsAfter(briefLoop, false))
	s.add(2*minSlice, false)
	assert.Equal(t, briefRun*briefRun+briefRun, formsAfter(briefLoop, false))
}

func TestALoopAfterAStreakHasOneShareForEachThread(t *testing.T) {
	const share = 100
	for _, threads := range []int{2, 3, 7, 12} {
		synctest.Test(t, func(t *testing.T) { // where no front is slow
			p, err := New(Options{Workers: threads - 1})
			require.NoError(t, err)
			defer p.Close()
			var ranges atomic.Int32
			var busy sync.WaitGroup
			busy.Add(threads)
			afterAStreak(p, share*threads-1, func(w *Worker) {
				For(w, share*threads-1, func(_ *Worker, lo, _ int) {
					if ranges.Add(1); lo%share == 0 {
						busy.Done()
						busy.Wait()
					}
				})
			})
			assert.EqualValues(t, 2*threads, ranges.Load(), "the front of each share, and the rest")
		})
	}
}

func TestALoopBorrowsItsStartOnlyFromOneJustBefore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 1000
		p, err := New(Options{Workers: 1})
		require.NoError(t, err)
		p.Close()
		afterAStreak(p, n, func(w *Worker) {
			ranges := func() (count int) {
				For(w, n, func(*Worker, int, int) { count++ })
				return count
			}
			borrows := func() bool { return w.plan(new(job), n, rangeGrain(n, 2)).borrowed }
			ranges()
			even := ranges()
			assert.True(t, borrows())

			time.Sleep(2 * maxBatch)
			assert.Greater(t, ranges(), even, "a front that may have been slow starts small")
			time.Sleep(2 * maxBatch)
			assert.Equal(t, even, ranges(), "the next loop has a start of its own")
		})
	})
}
