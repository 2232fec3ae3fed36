package taskpool

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Batch sizes follow the clock, so these tests set it, or the habit, by hand.

func TestAHabitFormsAndBreaks(t *testing.T) {
	w := &Worker{pool: &Pool{workers: make([]*Worker, 2)}}
	run := func(times int, took time.Duration) (batch int) {
		var j job
		for range times {
			trial := w.plan(&j, 100)
			trial.start -= took
			trial.end(true)
		}
		return j.batch
	}
	const brief, long = -time.Hour, time.Hour
	assert.Zero(t, run(100, long))
	assert.Zero(t, run(habitAfter, brief))
	assert.Equal(t, 34, run(1, brief))
	assert.Equal(t, 34, run(1, long), "the one wrong guess")
	assert.Zero(t, run(distrust+habitAfter, brief))
	assert.Equal(t, 34, run(1, brief))
}

func TestAJobTakenForBriefStillUsesEveryThread(t *testing.T) {
	for _, threads := range []int{2, 3, 7, 12} {
		p, err := New(Options{Workers: threads - 1})
		require.NoError(t, err)
		size, batches := 100*threads-1, make(chan int)
		finish := make(chan struct{})
		go Run(p, func(w *Worker) {
			*w.habits.of(size) = habit{size, habitAfter}
			For(w, size, func(_ *Worker, lo, hi int) {
				batches <- hi - lo
				<-finish
			})
		})
		covered := 0
		for range threads {
			covered += <-batches
		}
		assert.Equal(t, size, covered)
		close(finish)
		p.Close()
	}
}

func TestShortJobsOfChangingSizesStopTapering(t *testing.T) {
	w, size := &Worker{pool: &Pool{workers: make([]*Worker, 2)}}, 5000
	tapers := func(times int, took time.Duration) bool {
		var j job
		for range times {
			size++
			trial := w.plan(&j, size)
			trial.start -= took
			trial.end(false)
		}
		return j.taper
	}
	assert.True(t, tapers(calmAfter, -time.Hour))
	assert.False(t, tapers(1, -time.Hour))
	assert.True(t, tapers(spotCheck+1, time.Hour))
}

func TestJobsThatNobodySharesFormAHabit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where the clock stands still
		if runtime.GOOS == "windows" {
			t.Skip("the performance counter does not")
		}
		for shared, batch := range map[bool]int{true: 0, false: 34} {
			w := &Worker{pool: &Pool{workers: make([]*Worker, 2)}}
			var j job
			for range habitAfter + 2 {
				trial := w.plan(&j, 100)
				trial.start -= 2 * briefJob
				trial.end(shared)
			}
			assert.Equal(t, batch, j.batch)
		}
	})
}
