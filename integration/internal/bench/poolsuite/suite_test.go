package poolsuite

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/integration/internal/bench"
)

func TestGoPeersGiveTheChecksums(t *testing.T) {
	for _, c := range Suite().Cases {
		switch c.Name { // the full sizes take seconds
		case "spawn":
			c.Params, c.Want = bench.Params{"n": 1000}, 1000
		case "tree-sum":
			c.Params, c.Want = bench.Params{"n": 1000}, 500_500
		case "for-busy":
			c.Params, c.Want = bench.Params{"n": 1000, "callers": 16}, 16*5000
		case "bystander":
			c.Params = bench.Params{"n": 100, "steps": 100}
		case "hot-spot":
			c.Params, c.Want = bench.Params{"n": 100, "hot": 8, "steps": 100}, 108
		case "sort", "sort-func", "filter", "histogram", "find-first", "stream":
			c.Params = bench.Params{"n": 40_000, "steps": 10}
		}
		for _, peer := range c.Peers {
			if peer.Go == nil {
				continue
			}
			w := peer.Go(c.Params)
			if w.Before != nil {
				w.Before()
			}
			if w.Before != nil && c.Name != "bystander" { // whose work starts in Before
				assert.NotEqual(t, c.Want, w.Check(2), "%s on %s passes without running", c.Name, peer.Name)
			}
			w.Run()
			w.Run()
			assert.Equal(t, c.Want, w.Check(2), "%s on %s", c.Name, peer.Name)
		}
	}
}
