package bench

import "golang.org/x/sys/unix"

// DisableHugePages keeps every peer that is started from now on from getting huge pages.
func DisableHugePages() error { return unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) }
