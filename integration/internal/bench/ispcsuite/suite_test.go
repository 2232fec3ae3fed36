package ispcsuite

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/bench"
)

func TestMain(m *testing.M) {
	bench.ServePeer(Suite())
	os.Exit(m.Run())
}

func TestGoPeersGiveTheChecksums(t *testing.T) {
	for _, c := range Suite().Cases {
		for _, peer := range c.Peers {
			if peer.Go == nil || peer.Aside && testing.Short() {
				continue
			}
			w := peer.Go(c.Params)
			w.Before()
			w.Run()
			w.Run()
			assert.Equal(t, c.Want, w.Check(2), "%s on %s", c.Name, peer.Name)
		}
	}
}

func TestObjectsLinkIntoAPeer(t *testing.T) {
	if testing.Short() || len(Suite().Cases) == 0 {
		t.Skip("compiles a peer, and needs the kernels")
	}
	selected, err := bench.Selection{Cases: []string{"alternating"}, Peers: []string{"omp-static"}}.Apply([]bench.Suite{Suite()})
	require.NoError(t, err)
	var results []bench.Result
	runner := bench.Runner{Cache: t.TempDir(), Quick: true}
	require.NoError(t, runner.Run(selected[0], func(rs []bench.Result) { results = rs }))
	require.NotEmpty(t, results)
	for _, r := range results {
		assert.Empty(t, r.Failed, r.Peer)
	}
}
