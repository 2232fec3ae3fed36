package taskpool

import (
	"context"
	"runtime/pprof"
	"strconv"
)

// A contextBody is a body whose call may have a context.
type contextBody interface{ context() context.Context }

// profileLabels are those of one of the pool's own workers. Callers keep theirs:
// Go has no way to read a goroutine's labels, and so none to put them back.
type profileLabels struct {
	set  pprof.LabelSet
	idle context.Context
}

func newProfileLabels(w *Worker) profileLabels {
	set := pprof.Labels("taskpool", w.pool.name, "worker", strconv.Itoa(w.index))
	return profileLabels{set, pprof.WithLabels(context.Background(), set)}
}

// adopt gives the goroutine the labels of b's context, beside the worker's own.
func (l *profileLabels) adopt(b body) {
	c, ok := b.(contextBody)
	if !ok || c.context() == nil {
		return
	}
	pprof.ForLabels(c.context(), func(string, string) bool {
		pprof.SetGoroutineLabels(pprof.WithLabels(c.context(), l.set))
		return false // one label shows that there are some
	})
}

// reset drops the labels that a call or its tasks have left on the goroutine.
func (l *profileLabels) reset() { pprof.SetGoroutineLabels(l.idle) }
