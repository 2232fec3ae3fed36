package ispcbridge

import (
	"errors"
	"fmt"
)

// Generated functions panic with an error that wraps one of these.
var (
	// ErrArgument means that a kernel could not safely be given an argument.
	ErrArgument = errors.New("invalid argument")
	// ErrUnavailable means that a package has no kernels for this build.
	ErrUnavailable = errors.New("kernel unavailable")
)

// A Target is the variant of a package's kernels that runs on this processor.
// Each generated package has a function Target that returns its own.
type Target struct {
	ISA   string // the instruction set, such as "avx2"
	Width int    // programCount
}

// Available reports whether the package's kernels can be called. They cannot
// without cgo, or on a platform that they were not generated for.
func (t Target) Available() bool { return t != Target{} }

// String returns a description such as "avx2 x8", or "none".
func (t Target) String() string {
	if !t.Available() {
		return "none"
	}
	return fmt.Sprintf("%s x%d", t.ISA, t.Width)
}
