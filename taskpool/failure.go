package taskpool

import "example.com/weft.git/taskapi"

// A PanicError is what a call panics with when one of its tasks has panicked or
// called runtime.Goexit. It holds the value and the task's stack.
type PanicError = taskapi.PanicError

// fail records the result of recover in s, unless s has failed already.
//
// The result is nil after runtime.Goexit, which runs every deferred function on
// top of the whole stack. Recording that stack again, or panicking across it, at
// each level of nesting would take quadratic time. So the failure is kept in
// w.exit, and travels outwards from Worker to Worker: see raise.
func (w *Worker) fail(s *scope, recovered any) {
	if recovered == nil {
		if w.exit == nil {
			w.exit = taskapi.NewPanicError(nil)
		}
		recovered = w.exit
	}
	if s.failure.Load() == nil {
		s.failure.CompareAndSwap(nil, taskapi.NewPanicError(recovered))
	}
}

func (w *Worker) takeExit() *PanicError {
	exit := w.exit
	w.exit = nil
	return exit
}

// raise reports the failure of a finished call, if any. Outer is the Worker of the
// task that made the call, or nil. An exiting goroutine ends that task anyway.
func raise(failure *PanicError, exiting bool, outer *Worker) {
	switch {
	case failure == nil:
	case exiting && outer != nil:
		outer.exit = failure
	default:
		panic(failure)
	}
}
