package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/bench"
)

func TestMain(m *testing.M) {
	bench.ServePeer(suites()...)
	os.Exit(m.Run())
}

// One cheap case shows that the Go, C and Java peers that are installed speak
// the protocol, report pauses and agree on the checksum.
func TestCollectorsAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the peers")
	}
	selected, err := bench.Selection{Cases: []string{"gcbench"}}.Apply(suites())
	require.NoError(t, err)
	runner := bench.Runner{Cache: t.TempDir(), Quick: true}
	var results []bench.Result
	require.NoError(t, runner.Run(selected[0], func(rs []bench.Result) { results = rs }))
	require.NotEmpty(t, results)
	for _, r := range results {
		if r.Skipped == "" {
			assert.Empty(t, r.Failed, r.Peer)
			assert.Positive(t, r.Pauses.Max, r.Peer)
		}
	}
}
