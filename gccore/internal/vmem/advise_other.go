//go:build !linux || race

package vmem

import "example.com/weft.git/gccore/internal/raw"

// HugePages says whether [UseHugePages] can have any effect.
const HugePages = false

// UseHugePages does nothing on this platform.
func UseHugePages(raw.Addr, int, bool) {}

// Populate does nothing on this platform.
func Populate(raw.Addr, int) {}
