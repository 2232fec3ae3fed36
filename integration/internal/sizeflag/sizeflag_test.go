package sizeflag_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/sizeflag"
)

func TestSizesAreParsed(t *testing.T) {
	for text, want := range map[string]sizeflag.Size{"0": 0, "4096": 4096, "500kB": 500_000, "8MiB": 8 << 20, "1.5 gib": 3 << 29} {
		var s sizeflag.Size
		require.NoError(t, s.Set(text))
		assert.Equal(t, want, s, text)
	}
	assert.Equal(t, "8.0 MiB", sizeflag.Size(8<<20).String())
}

func TestABadSizeLeavesTheValueAlone(t *testing.T) {
	for _, text := range []string{"", "-1", "lots", "8MiBs", "9EiB", "99EiB"} {
		s := sizeflag.Size(7)
		require.ErrorContains(t, s.Set(text), "such as 8MiB", text)
		assert.EqualValues(t, 7, s)
	}
}
