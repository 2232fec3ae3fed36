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
		"dropped barrier":        "heap check failed",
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

// Few programs both hide an object from the marker and end a marking before they drop it.
func TestRandomProgramsCatchPlantedFaultsInMarking(t *testing.T) {
	for _, fault := range []string{"no barrier for old children", "no rescan of the roots"} {
		t.Run(fault, func(t *testing.T) {
			options := gccore.Options{Tasks: taskapi.Serial{}, Debug: gccore.Debug{Poison: true}}
			c := gctest.Config{Options: options, Enqueuing: gctest.Slots, Mutators: 1, Setup: gccore.Faults[fault]}
			var err error
			for seed := uint64(1); err == nil && seed <= 400; seed++ {
				if err = gctest.Run(c, seed, 600); err != nil {
					t.Log("caught by seed", seed)
					c.Setup = nil
					assert.NoError(t, gctest.Run(c, seed, 600), "it must pass without the fault")
				}
			}
			assert.Error(t, err)
		})
	}
}

func TestBothDelegatesCountTheBytesThatSurvive(t *testing.T) {
	for delegate := range gccore.SpaceTableDelegate + 1 {
		eachPlan(t, gccore.Options{Delegate: delegate, Tasks: taskapi.NewGoroutines(3)}, func(t *testing.T, f *fixture) {
			f.Root(f.newTree(f.node, 14))
			f.Root(f.newTree(f.define(gccore.LayoutSpec{Slots: 2, Scan: scanSlots}), 10))
			for _, slots := range []int{0, 600, 400_000} {
				gccore.Hash(f.Root(must(f.AllocSized(f.node, slots, 5))).Get())
			}
			walked := 0
			require.NoError(t, f.Walk(func(o gccore.Ref) { walked += o.Size() }))
			assert.Equal(t, walked, f.heap.Stats().Last.Survived)
		})
	}
}
