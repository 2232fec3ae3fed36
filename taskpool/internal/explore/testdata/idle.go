package idle

import (
	"errors"
	"fmt"
	"slices"

	"example.com/weft.git/taskpool/internal/explore"
)

// The points in a worker's life.
const (
	searching = iota
	tired
	found
	gone
)

// newCrew uses each of the tracker's cells, which lets the search merge more states.
func newCrew(workers int, hasWork func() bool) *Tracker {
	c := NewTracker(workers, hasWork)
	c.Notify()
	c.Wake(workers)
	hasWork()
	for range workers {
		c.Search()
	}
	return c
}

// publish has one thread publish tasks, one at a time, to workers that run as the
// pool's do. A task keeps its worker for ever, so each needs a worker to itself.
func publish(workers, tasks int) explore.Scenario {
	return func() ([]func(), func() error) {
		var queued explore.Int32
		tracker := newCrew(workers, func() bool { return queued.Load() > 0 })
		take := func() bool {
			n := queued.Load()
			return n > 0 && queued.CompareAndSwap(n, n-1)
		}
		threads := []func(){func() {
			for task := range tasks {
				queued.Add(1)
				tracker.Notify()
				explore.Checkpoint(task)
			}
		}}
		for i := range workers {
			threads = append(threads, func() {
				for explore.Checkpoint(searching); !take(); explore.Checkpoint(searching) {
					explore.Checkpoint(tired)
					tracker.Sleep(i, func() {})
				}
				explore.Checkpoint(found)
				tracker.Found()
				explore.Checkpoint(gone)
			})
		}
		return threads, func() error {
			if n := queued.Load(); n > 0 {
				return fmt.Errorf("%d tasks are left while a worker sleeps", n)
			}
			if awake, asleep := tracker.searching.Load(), tracker.asleep.Load(); awake != 0 || int(asleep) != workers-tasks {
				return fmt.Errorf("the tracker counts %d searching and %d asleep", awake, asleep)
			}
			return nil
		}
	}
}

// retiring has the first worker leave for the reserve, perhaps with the wake-up that
// was meant for a task. The other worker must get that task.
func retiring() ([]func(), func() error) {
	var queued explore.Bool
	tracker := newCrew(2, queued.Load)
	publish := func() {
		queued.Store(true)
		tracker.Notify()
	}
	retire := func() {
		tracker.Sleep(0, func() {})
		explore.Checkpoint(found)
		tracker.Found()
		explore.Checkpoint(gone)
	}
	work := func() {
		for explore.Checkpoint(searching); !queued.CompareAndSwap(true, false); explore.Checkpoint(searching) {
			explore.Checkpoint(tired)
			tracker.Sleep(1, func() {})
		}
		explore.Checkpoint(gone)
	}
	return []func(){publish, retire, work}, func() error {
		if queued.Load() {
			return errors.New("a wake-up went into the reserve")
		}
		return nil
	}
}

// asking has a loop queue a piece and take it back. If the worker does not get the
// piece, the loop must see its request.
func asking() ([]func(), func() error) {
	var queued, kept explore.Bool
	var requests, seen explore.Int32
	tracker := newCrew(1, queued.Load)
	loop := func() {
		queued.Store(true)
		tracker.Notify()
		seen.Store(requests.Load())
		kept.Store(queued.CompareAndSwap(true, false))
	}
	work := func() {
		for explore.Checkpoint(searching); !queued.CompareAndSwap(true, false); explore.Checkpoint(searching) {
			explore.Checkpoint(tired)
			tracker.Sleep(0, func() { requests.Add(1) })
		}
		explore.Checkpoint(gone)
	}
	return []func(){loop, work}, func() error {
		if kept.Load() && requests.Load() == seen.Load() {
			return errors.New("a worker sleeps, and the loop does not know that it wants work")
		}
		return nil
	}
}

func closing() ([]func(), func() error) {
	var closed explore.Bool
	tracker, left := newCrew(2, closed.Load), make([]bool, 2)
	threads := []func(){func() {
		closed.Store(true)
		tracker.Wake(len(left))
	}}
	for i := range left {
		threads = append(threads, func() {
			for ; !closed.Load(); explore.Checkpoint(searching) {
				explore.Checkpoint(tired)
				tracker.Sleep(i, func() {})
			}
			left[i] = true
			explore.Checkpoint(gone)
		})
	}
	return threads, func() error {
		if slices.Contains(left, false) {
			return errors.New("a worker sleeps through Close")
		}
		return nil
	}
}

// waiting has a waiter park while two others finish its tasks, and each wake it.
func waiting() ([]func(), func() error) {
	var finished explore.Int32
	parker, returned := NewParker(), false
	done := func() bool { return finished.Load() == 2 }
	finish := func() {
		finished.Add(1)
		parker.Unpark()
	}
	wait := func() {
		for !done() {
			parker.Park(done)
		}
		returned = true
	}
	return []func(){wait, finish, finish}, func() error {
		if !returned {
			return errors.New("the waiter sleeps though its tasks are done")
		}
		return nil
	}
}

var Scenarios = map[string]explore.Scenario{
	"one task, one worker":   publish(1, 1),
	"one task, two workers":  publish(2, 1),
	"two tasks, two workers": publish(2, 2),
	"retiring":               retiring,
	"asking":                 asking,
	"closing":                closing,
	"waiting":                waiting,
}
