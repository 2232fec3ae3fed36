package taskpool

import (
	"context"
	"errors"
	"sync/atomic"
)

var errTaskPanicked = errors.New("taskpool: a task panicked")

// An outcome is the first error of a set of tasks, and the context that the
// error cancels. The zero outcome has no context.
type outcome struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	first  atomic.Pointer[error]
}

func (o *outcome) derive(ctx context.Context) { o.ctx, o.cancel = context.WithCancelCause(ctx) }

func (o *outcome) context() context.Context { return o.ctx }

// proceed reports whether another task should start. If not, err says why.
func (o *outcome) proceed() bool {
	if o.first.Load() != nil {
		return false
	}
	if o.ctx != nil && o.ctx.Err() != nil {
		o.fail(context.Cause(o.ctx))
		return false
	}
	return true
}

func (o *outcome) report(err error) {
	if err != nil {
		o.fail(err)
	}
}

func (o *outcome) fail(err error) {
	if o.first.CompareAndSwap(nil, &err) && o.cancel != nil {
		o.cancel(err)
	}
}

// cancelUnless is deferred around tasks, so that a panic releases the siblings
// that are waiting for the context.
func (o *outcome) cancelUnless(returned *bool) {
	if !*returned {
		o.fail(errTaskPanicked)
	}
}

func (o *outcome) err() error {
	if err := o.first.Load(); err != nil {
		return *err
	}
	return nil
}
