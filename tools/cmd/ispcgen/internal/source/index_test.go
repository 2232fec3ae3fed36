package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

func TestIndexesFollowsAPointerThroughFunctionsAndTasks(t *testing.T) {
	included, err := source.Parse("cells.isph", []byte(`
		task void each(uniform int n, uniform Cell cells[]) { cells[taskIndex].alive = true; }
		inline uniform Cell * uniform one(uniform Cell cells[], uniform Cell others[]) { others[1].n = cells[0].n; return one(cells, others); }
		void relay(uniform Cell * uniform c) { if (c == NULL) { return; } else foreach (i = 0 ... 1) { launch[4] each(4, c); } }`))
	require.NoError(t, err)
	for body, want := range map[string]bool{
		"p[1].alive = true;":                      true,
		"(++p)->alive = true;":                    true,
		"launch[4] each(4, p);":                   true,
		"relay(p);":                               true,
		"one(q, p);":                              true,
		"uniform Cell * uniform r = p; r[2].n++;": true,
		"p[0].alive = true; ++p->n; q[1].n++;":    false,
		"one(p, q);":                              false,
		"launch[4] each(p->n, q);":                false,
		"q->p[1] = 0; relay(q->p);":               false,
	} {
		f, err := source.Parse("k.ispc", []byte("export void k(uniform Cell * uniform p, uniform Cell * uniform q) { "+body+" }"))
		require.NoError(t, err)
		assert.Equal(t, want, source.Indexes([]*source.File{f, included}, "k", 0), body)
	}
}
