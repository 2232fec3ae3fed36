//go:build !linux || race

package vmem

import "example.com/weft.git/gccore/internal/raw"

// UseHugePages does nothing on this platform.
func UseHugePages(raw.Addr, int, bool) {}
