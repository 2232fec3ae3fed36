//go:build !linux && !windows

package topology

import (
	"errors"
	"fmt"
	"runtime"
)

var errCannotPin = fmt.Errorf("threads can be pinned on Linux and Windows, not on %s: %w", runtime.GOOS, errors.ErrUnsupported)

// Allowed fails, since this system cannot pin threads.
func Allowed() ([]CPU, error) { return nil, errCannotPin }

func onMainThread() bool { return false }

func pinThread(int) (restore func() error, err error) { return nil, errCannotPin }
