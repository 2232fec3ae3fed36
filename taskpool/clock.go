//go:build !windows

package taskpool

import "time"

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }
