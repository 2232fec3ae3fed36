package suite

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var soakTime = flag.Duration("soak", 0, "repeat the suite with fresh seeds for this long; needs -timeout 0")

func TestSoak(t *testing.T) {
	if *soakTime <= 0 {
		t.Skip("give -soak a duration")
	}
	seed := *firstSeed
	if seed == 0 {
		seed = 1 + rand.Uint64N(1e12)
	}
	deadline := time.Now().Add(*soakTime)
	require.NoError(t, soak(trials(), seed, func() bool { return time.Now().Before(deadline) }, t.Logf))
}

// minRounds is the fewest that can show a trend.
const minRounds = 3

// soak runs rounds of all trials, each with the next seed, for as long as more says.
func soak(trials []trial, seed uint64, more func() bool, logf func(string, ...any)) error {
	history := make([][]int, len(gauges))
	for round := 1; round <= minRounds || more(); round, seed = round+1, seed+1 {
		logf("round %d: seed %d", round, seed) // first, so that a crash leaves it behind
		for _, tr := range trials {
			if err := tr.watch(seed, *timeout); err != nil {
				return err
			}
		}
		settle()
		line := ""
		for i, g := range gauges {
			history[i] = append(history[i], g.read())
			line += fmt.Sprintf("  %s %d", g.name, history[i][round-1])
		}
		logf("round %d:%s", round, line)
	}
	var errs []error
	for i, g := range gauges {
		errs = append(errs, g.flat(history[i]))
	}
	return errors.Join(errs...)
}

// flat fails if all of the last third of the readings lie clearly above all of the
// first third. A peak passes, and a leak does not.
func (g gauge) flat(readings []int) error {
	third := len(readings) / 3
	early, late := slices.Max(readings[:third]), slices.Min(readings[len(readings)-third:])
	if late > early+g.slack {
		return fmt.Errorf("%s grew from %d to %d", g.name, early, late)
	}
	return nil
}
