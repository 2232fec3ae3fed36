package bench_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/bench"
)

func TestMain(m *testing.M) {
	bench.ServePeer(demo)
	os.Exit(m.Run())
}

func goPeer(name string, run func(), check func(bench.Params) int) bench.Peer {
	return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
		pauses := []time.Duration{time.Hour} // before any sample, so never reported
		return bench.Workload{
			Run:     func() { run(); pauses = append(pauses, 2*time.Second) },
			Check:   func(int) uint64 { return uint64(check(p)) },
			Pauses:  func() []time.Duration { return pauses },
			Metrics: func() map[string]float64 { return map[string]float64{"things": 7} },
		}
	}}
}

func sum(p bench.Params) int { return p.Get("size") + p.Get("heap") }

// scripted is a peer that gives the same answer to every request.
func scripted(name, answer string) bench.Peer {
	return bench.Peer{Name: name, Program: &bench.Program{
		Build: []string{"true"},
		Command: func(string, bench.Params) []string {
			return []string{"sh", "-c", "while read n; do echo '" + answer + "'; done"}
		},
	}}
}

func compiled(name, file, source string, need bench.Need, build ...string) bench.Peer {
	return bench.Peer{Name: name, Program: &bench.Program{
		Sources: []fs.FS{fstest.MapFS{file: {Data: []byte(source)}}},
		Needs:   []bench.Need{need},
		Build:   build,
	}}
}

var demo = bench.Suite{Name: "demo", Rounds: 2, Cutoff: time.Minute, Cases: []bench.Case{{
	Name: "add", Params: bench.Params{"size": 12}, Live: 10, Want: 42, Single: true,
	Peers: []bench.Peer{
		scripted(bench.Weft, `{"wall":1000,"cpu":2000,"check":42}`),
		scripted("slow", `{"wall":3000,"cpu":3000,"check":42}`),
		scripted("babbles", `hello`),
		goPeer("go", func() {}, sum),
		goPeer("wrong", func() {}, func(bench.Params) int { return 41 }),
		goPeer("hangs", func() { time.Sleep(30 * time.Second); panic("was not cut off") }, sum),
		goPeer("crashes", func() { panic("out of memory") }, sum),
		goPeer("weft-crashes", func() { panic("bug") }, sum),
		compiled("absent", "peer.c", "", bench.NeedHeader("libabsent-dev", "absent/absent.h"), "false"),
		compiled("misspelt", "peer.c", "itn main", bench.NeedC, "gcc", "peer.c"),
		compiled("c", "peer.c", `#include "bench.h"
			int main(int argc, char **argv) {
				bench_init(argc, argv);
				while (bench_next()) {
					bench_pause(1);
					bench_start();
					bench_pause(2000000000);
					bench_stop();
					bench_reply(bench_is("add") * (bench_param("size") + bench_param("heap")));
				}
			}`, bench.NeedC, "gcc", "-o", "peer", "peer.c"),
	},
}}}

func run(t *testing.T, r bench.Runner, peers ...string) ([]bench.Result, error) {
	t.Helper()
	suites, err := bench.Selection{Peers: peers}.Apply([]bench.Suite{demo})
	require.NoError(t, err)
	r.Cache = t.TempDir() + "/with space"
	var results []bench.Result
	err = r.Run(suites[0], func(rs []bench.Result) { results = append(results, rs...) })
	require.Len(t, results, len(peers))
	return results, err
}

func TestRatioIsThePeersTimeOverWefts(t *testing.T) {
	results, err := run(t, bench.Runner{}, bench.Weft, "slow")
	require.NoError(t, err)
	assert.InDelta(t, 1e-6, results[0].Time, 1e-12)
	assert.InDelta(t, 2e-6, results[0].CPU, 1e-12)
	assert.InDelta(t, 3, results[1].Ratio, 1e-9)
	assert.Equal(t, 4, results[1].Samples)

	var table strings.Builder
	require.NoError(t, bench.WriteTable(&table, results))
	assert.Regexp(t, `add +slow +3 µs +- +3\.00 .* best peer`, table.String())
}

func TestPeersGetParametersAndReportOnlyTimedPauses(t *testing.T) {
	results, err := run(t, bench.Runner{}, "go", "c")
	require.NoError(t, err)
	assert.Equal(t, map[string]float64{"things": 7}, results[0].Metrics)
	for _, r := range results {
		if r.Skipped == "" {
			assert.Equal(t, bench.Pauses{Median: 2, P99: 2, Max: 2}, r.Pauses, r.Peer)
			assert.Greater(t, r.PeakRSS, 100<<10, r.Peer)
			assert.Zero(t, r.Ratio, "Weft did not run")
		}
	}
}

func TestAPeerThatCrashesHangsOrIsMissingIsAResult(t *testing.T) {
	results, err := run(t, bench.Runner{}, bench.Weft, "crashes", "absent")
	require.NoError(t, err)
	assert.Equal(t, "panic: out of memory", results[1].Failed)
	assert.Equal(t, "libabsent-dev", results[2].Skipped)
	assert.Zero(t, results[1].Ratio+results[2].Ratio)

	results, err = run(t, bench.Runner{Cutoff: 50 * time.Millisecond}, "hangs")
	require.NoError(t, err)
	assert.Equal(t, "cut off after 50ms", results[0].Failed)
}

func TestAFaultOfWeftOrOfTheBenchmarkIsAnError(t *testing.T) {
	for peer, want := range map[string]string{
		"wrong":        "checksum 41, want 42",
		"babbles":      `answered "hello\n"`,
		"weft-crashes": "panic: bug",
		"misspelt":     "gcc peer.c",
	} {
		results, err := run(t, bench.Runner{}, peer)
		if results[0].Skipped == "" {
			assert.ErrorContains(t, err, want)
			assert.Zero(t, results[0].Time)
		}
	}
}

func TestSelectingAnUnknownNameListsTheKnownOnes(t *testing.T) {
	_, err := bench.Selection{Cases: []string{"ad"}}.Apply([]bench.Suite{demo})
	assert.EqualError(t, err, `no case "ad": choose from add`)
}

func TestParseResults(t *testing.T) {
	const line = `{"suite":"s","case":"c","peer":"p","ratio":2}`
	results, err := bench.ParseResults([]byte("\ufeff" + line + "\r\n\r\n"))
	require.NoError(t, err)
	assert.Equal(t, []bench.Result{{Suite: "s", Case: "c", Peer: "p", Ratio: 2}}, results)

	for input, want := range map[string]string{"": "no results", line + "\n{": "line 2", "{}": "needs a suite"} {
		_, err := bench.ParseResults([]byte(input))
		assert.ErrorContains(t, err, want)
	}
}
