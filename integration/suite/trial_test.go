package suite

import (
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/taskapi"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed to start from; 0 means 1 for the suite, and a fresh one for a soak")
	timeout   = flag.Duration("watchdog", 2*time.Minute, "how long one trial may take before all stacks are dumped")
)

// A trial is one seeded test. It panics if it finds a fault, and leaves nothing
// open, so that a soak can repeat it.
type trial struct {
	name string
	run  func(seed uint64)
}

// watch runs a trial. If that hangs, the error has every goroutine's stack.
func (tr trial) watch(seed uint64, timeout time.Duration) (err error) {
	done := make(chan error, 1)
	go func() { done <- catch(func() { tr.run(seed) }) }()
	select {
	case err = <-done:
	case <-time.After(timeout):
		var stacks strings.Builder
		err = pprof.Lookup("goroutine").WriteTo(&stacks, 2)
		err = errors.Join(fmt.Errorf("%w after %v:\n%s", errHung, timeout, &stacks), err)
	}
	if err != nil {
		// -run matches each level apart. Unanchored, "pool" would select "pinned-pool" too.
		pattern := "^TestSuite$/^" + strings.ReplaceAll(tr.name, "/", "$/^") + "$"
		return fmt.Errorf("%w\nreplay with: -seed %d -run '%s'", err, seed, pattern)
	}
	return nil
}

var errHung = errors.New("still running")

func TestTheWatchdogShowsWhereATrialHangs(t *testing.T) {
	// The fake clock advances only once the trial has blocked.
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		err := trial{"stuck", func(uint64) { hangUntil(release) }}.watch(1, time.Minute)
		require.ErrorIs(t, err, errHung)
		assert.ErrorContains(t, err, "suite.hangUntil")
	})
}

func hangUntil(release <-chan struct{}) { <-release }

func TestAFailureSaysHowToReplayThatTrialAlone(t *testing.T) {
	err := trial{"load/pool", func(uint64) { panic("a fault") }}.watch(7, *timeout)
	assert.ErrorContains(t, err, "a fault")
	assert.ErrorContains(t, err, "-seed 7 -run '^TestSuite$/^load$/^pool$'")
}

// catch turns a panic, or a touch of unmapped memory, into an error with its stack.
func catch(f func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = taskapi.NewPanicError(r)
		}
	}()
	f()
	return nil
}

// together runs each function on a goroutine of its own, and raises their panics.
func together(fs ...func()) {
	errs := make([]error, len(fs))
	var all sync.WaitGroup
	for i, f := range fs {
		all.Go(func() { errs[i] = catch(f) })
	}
	all.Wait()
	must.Do(errors.Join(errs...))
}

// expect panics with the fault unless ok.
func expect(ok bool, fault string) {
	if !ok {
		panic(fault)
	}
}
