//go:build !linux

package bench

// DisableHugePages does nothing, since no peer asks for huge pages here.
func DisableHugePages() error { return nil }
