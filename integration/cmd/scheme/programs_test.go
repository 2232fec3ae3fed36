package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

// everyCollector runs f on each collecting plan, with both kinds of enqueuing. A
// short run keeps to the default plan.
func everyCollector(t *testing.T, f func(t *testing.T, plan gccore.Plan, style enqueuing)) {
	plans := []gccore.Plan{gccore.GenImmix, gccore.Immix, gccore.MarkSweep, gccore.SemiSpace}
	if testing.Short() {
		plans = plans[:1]
	}
	for _, plan := range plans {
		for _, style := range []enqueuing{bySlots, byObjects} {
			t.Run(fmt.Sprint(plan, "/", style), func(t *testing.T) {
				t.Parallel()
				f(t, plan, style)
			})
		}
	}
}

// stress collects before every allocation, or in a short run before some.
func stress() gccore.Debug {
	debug := gccore.Debug{Every: 1, Move: true, Poison: true, Verify: true}
	if testing.Short() {
		debug.Every = 7
	}
	return debug
}

// output runs files of testdata, which must succeed.
func output(t testing.TB, options gccore.Options, style enqueuing, files ...string) string {
	t.Helper()
	for i, name := range files {
		files[i] = filepath.Join("testdata", name+".scm")
	}
	var out, report strings.Builder
	require.NoError(t, runFiles(options, style, files, &out, &report))
	return out.String()
}

var programs = []string{"chart", "rewrite", "specialize", "trees"}

func expectedOutput(t *testing.T, program, size string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "programs", program+"."+size+".out"))
	require.NoError(t, err)
	return string(text)
}

func TestProgramsGiveTheSameOutputOnEveryCollector(t *testing.T) {
	everyCollector(t, func(t *testing.T, plan gccore.Plan, style enqueuing) {
		for _, p := range programs {
			collections := 0
			options := gccore.Options{Plan: plan, Limit: 4 << 20, OnCollect: func(gccore.CollectionStats) { collections++ }}
			assert.Equal(t, expectedOutput(t, p, "small"), output(t, options, style, "sizes/small", "programs/"+p))
			assert.Positive(t, collections, p)
		}
	})
}

func TestProgramsGiveTheSameOutputUnderStress(t *testing.T) {
	everyCollector(t, func(t *testing.T, plan gccore.Plan, style enqueuing) {
		options := gccore.Options{Plan: plan, Debug: stress()}
		for _, p := range programs {
			assert.Equal(t, expectedOutput(t, p, "tiny"), output(t, options, style, "sizes/tiny", "programs/"+p))
		}
	})
}

func TestChecksPassWithAndWithoutStress(t *testing.T) {
	everyCollector(t, func(t *testing.T, plan gccore.Plan, style enqueuing) {
		for _, name := range []string{"data", "exceptions", "forms", "weak"} {
			output(t, gccore.Options{Plan: plan}, style, "check", "checks/"+name)
			output(t, gccore.Options{Plan: plan, Debug: stress()}, style, "check", "checks/"+name)
		}
	})
}

func TestAProgramGoesOnAfterPassingTheLimit(t *testing.T) {
	everyCollector(t, func(t *testing.T, plan gccore.Plan, style enqueuing) {
		output(t, gccore.Options{Plan: plan, Limit: 2 << 20}, style, "check", "limit")
	})
}

func BenchmarkPrograms(b *testing.B) {
	for _, p := range programs {
		b.Run(p, func(b *testing.B) {
			var paused float64
			options := gccore.Options{OnCollect: func(c gccore.CollectionStats) { paused += c.Pause.Seconds() }}
			for b.Loop() {
				output(b, options, bySlots, "sizes/large", "programs/"+p)
			}
			b.ReportMetric(100*paused/b.Elapsed().Seconds(), "%collecting")
		})
	}
}
