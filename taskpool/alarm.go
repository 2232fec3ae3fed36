package taskpool

import (
	"sync/atomic"
	"time"
)

// A thread yields only between batches, and a batch of cheap items may turn slow while no
// thread is idle to ask for the rest. Reading the clock between items would cost many times
// what a cheap one does. So a timer asks, within a time slice of the start of any batch:
//
//	loop                       timer
//	read the requests          clear set
//	set the alarm if clear     count a request
//
// A loop that finds the alarm set is therefore asked later. Go runs timers only between
// goroutines, so if no processor is idle, the request may wait for a preemption. Only a
// loop sets the alarm, so an idle pool has no timer running. TestLongWorkYields checks this.
type alarm struct {
	set   atomic.Bool // whoever sets it starts the timer
	timer *time.Timer
}

func (p *Pool) makeAlarm() {
	p.alarm.timer = time.AfterFunc(time.Hour, func() {
		p.alarm.set.Store(false)
		p.ask()
	})
	p.alarm.timer.Stop()
}

// watchItems returns the watch for a batch of n items.
func (w *Worker) watchItems(n int) watch {
	if n > 1 && !w.pool.alarm.set.Load() {
		w.pool.setAlarm()
	}
	return w.watch
}

func (p *Pool) setAlarm() {
	// By a bubble's clock, a timer from outside would be set for decades ahead.
	if inBubble() == p.bubbled && p.alarm.set.CompareAndSwap(false, true) {
		p.alarm.timer.Reset(minSlice)
	}
}
