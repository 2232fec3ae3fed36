//go:build !cgo

package shim

import "example.com/weft.git/taskapi"

// Without cgo no kernel can run, but programs that have a fallback still build.

type shortcut struct{}

func (*pinnedSystem) setUpBoards() {}

func (*pinnedSystem) recallLookouts() {}

func insideKernel() bool { return false }

func chosen() *pinnedSystem { return nil }

func choose(*pinnedSystem) *pinnedSystem { return nil }

// TakeFailure has no failure to return.
func TakeFailure(uintptr) *taskapi.PanicError { return nil }

// Sites has no counts to return.
func Sites() []Site { return nil }

// ResetSites has no counts to reset.
func ResetSites() {}
