//go:build !cgo

package shim

import (
	"sync/atomic"

	"example.com/weft.git/taskapi"
)

// Without cgo no kernel can run, but programs that have a fallback still build.

type cSystem struct{}

var inside [2]atomic.Int32

func (*pinnedSystem) setUpTeams(int) {}
func (p *pinnedSystem) release()     { p.pins.Unpin() }
func serve()                         {}
func keepsThread() bool              { return false }
func chosen() choice                 { return choice{} }
func choose(choice)                  {}

// YieldIfDue is never due.
func YieldIfDue() {}

// Tasks are never made.
type Tasks struct{}

// TakeFailure has no failure to return.
func TakeFailure(uintptr) *taskapi.PanicError { return nil }

// Sites has no counts to return.
func Sites(func(*uint64) uint64) []Site { return nil }
