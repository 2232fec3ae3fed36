package gccore_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/gctest"
	"example.com/weft.git/taskapi"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of the random programs")

var debugSettings = []gccore.Debug{
	{},
	{Poison: true, Move: true},
	{Poison: true, Verify: true},
}

func TestRandomProgramsMatchTheirShadows(t *testing.T) {
	seed := *firstSeed
	for i, c := range gctest.Matrix() {
		settings, length := debugSettings, 600
		if testing.Short() {
			settings, length = settings[i%len(settings):][:1], 200
		}
		t.Run(c.String(), func(t *testing.T) {
			for _, c.Options.Debug = range settings {
				require.NoError(t, gctest.Run(c, seed, length), "with %+v", c.Options.Debug)
				seed++
			}
		})
	}
}

func TestRandomProgramsCatchPlantedFaults(t *testing.T) {
	for fault, finding := range map[string]string{
		"dropped barrier":        "stale Ref",
		"missed root":            "stale Ref: entry 0 of the stack",
		"skipped PostScanObject": "PostScanObject did not mark",
	} {
		for _, verify := range []bool{false, true} {
			t.Run(fmt.Sprint(fault, ",verify=", verify), func(t *testing.T) {
				options := gccore.Options{Tasks: taskapi.Serial{}, Debug: gccore.Debug{Poison: true, Verify: verify}}
				err := gctest.Run(gctest.Config{Options: options, Enqueuing: gctest.Mixed, Mutators: 1, Setup: gccore.Faults[fault]}, 2, 300)
				require.Error(t, err)
				assert.Less(t, strings.Count(err.Error(), "\n\t"), 12, "the program should have shrunk: %v", err)
				if verify {
					assert.ErrorContains(t, err, finding)
				}
			})
		}
	}
}

func TestBothDelegatesKeepTheSameBytes(t *testing.T) {
	for _, plan := range collectingPlans {
		var survived [2][]int
		for delegate := range gccore.SpaceTableDelegate + 1 {
			options := gccore.Options{Plan: plan, Delegate: delegate, Limit: 1 << 30, Debug: gccore.Debug{Move: true}}
			options.Tasks = taskapi.NewGoroutines(3)
			options.OnCollect = func(s gccore.CollectionStats) {
				if s.Requested && s.Kind != gccore.Nursery {
					survived[delegate] = append(survived[delegate], s.Survived)
				}
			}
			require.NoError(t, gctest.Run(gctest.Config{Options: options, Enqueuing: gctest.Mixed, Mutators: 1}, *firstSeed, 1000))
		}
		assert.Equal(t, survived[0], survived[1], plan)
	}
}
