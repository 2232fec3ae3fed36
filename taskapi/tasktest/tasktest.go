// Package tasktest checks that a [taskapi.TaskSystem] keeps its contract.
package tasktest

import (
	"testing"
	"time"

	"example.com/weft.git/taskapi"
)

// Run tests s, with a subtest for each rule of the contract. A system that
// breaks a rule about waiting hangs, and that subtest fails after two minutes.
// Run it under -race too.
func Run(t *testing.T, s taskapi.TaskSystem) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			done := make(chan error, 1)
			go func() { done <- r.check(s) }()
			select {
			case err := <-done:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(2 * time.Minute):
				t.Error("the system hangs")
			}
		})
	}
}

var rules = []struct {
	name  string
	check func(taskapi.TaskSystem) error
}{
	{"AllocOpensAGroup", allocOpensAGroup},
	{"AllocIsAlignedAndStaysPut", allocIsAlignedAndStaysPut},
	{"EachPointRunsOnce", eachPointRunsOnce},
	{"EmptyGridsRunNothing", emptyGridsRunNothing},
	{"OversizedGridsPanic", oversizedGridsPanic},
	{"ThreadIndexIsExclusive", threadIndexIsExclusive},
	{"GroupsSyncInAnyOrder", groupsSyncInAnyOrder},
	{"NestingNeverHangs", nestingNeverHangs},
	{"WaitersRunOnlyTheirOwnWork", waitersRunOnlyTheirOwnWork},
	{"SyncIgnoresOtherCallers", syncIgnoresOtherCallers},
	{"ManyCallersAtOnce", manyCallersAtOnce},
	{"PanicsReachTheCaller", panicsReachTheCaller},
}

// each runs a one-dimensional launch to its end.
func each(s taskapi.TaskSystem, h taskapi.Handle, n int, task func(b taskapi.Batch, index int)) {
	s.Launch(&h, perTask(task), nil, n, 1, 1)
	s.Sync(h)
}

func perTask(task func(b taskapi.Batch, index int)) taskapi.Func {
	return func(b taskapi.Batch) {
		for i := b.Begin; i < b.End; i++ {
			task(b, i)
		}
	}
}

// catch returns the error that f panics with, if any.
func catch(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = taskapi.NewPanicError(r)
		}
	}()
	f()
	return nil
}
