package ispcbridge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/ispcbridge"
)

func TestTargetDescribesItself(t *testing.T) {
	assert.Equal(t, "avx2 x8", ispcbridge.Target{ISA: "avx2", Width: 8}.String())
	assert.Equal(t, "none", ispcbridge.Target{}.String())
}

func TestQuickStartIsTheExample(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	examples, err := os.ReadFile("example_test.go")
	require.NoError(t, err)

	_, code, found := strings.Cut(string(readme), "```go\n")
	require.True(t, found)
	code, _, _ = strings.Cut(code, "```")
	assert.Contains(t, strings.ReplaceAll(string(examples), "\n\t", "\n"), "func Example() {\n"+code+"}")
}
