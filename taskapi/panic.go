package taskapi

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrGoexit is the Value of a [PanicError] whose task called runtime.Goexit.
var ErrGoexit = errors.New("task called runtime.Goexit")

// A PanicError carries a task's panic to the goroutine that waits for the task.
type PanicError struct {
	Value any    // what the task passed to panic
	Stack []byte // the stack on which it did so
}

// NewPanicError records the result of recover. Call it from the deferred
// function, so that the stack trace includes the failed task. A nil value means
// that the task called runtime.Goexit. A PanicError is returned as it is, so the
// first stack survives any depth of nesting.
func NewPanicError(recovered any) *PanicError {
	switch v := recovered.(type) {
	case *PanicError:
		return v
	case nil:
		recovered = ErrGoexit
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

func (p *PanicError) Error() string {
	return fmt.Sprintf("%v\n\nfirst raised in %s", p.Value, p.Stack)
}

// Unwrap returns Value if it is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}
