//go:build !linux && !darwin

package bench

import (
	"os"
	"time"
)

// Here results carry neither processor time nor RSS.

func cpuTime() time.Duration { return 0 }

func peakRSS(*os.ProcessState) int { return 0 }
