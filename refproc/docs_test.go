package refproc_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheQuickStartIsTheExample(t *testing.T) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("README.md"))), "```go\n")
	quickStart, _, found := strings.Cut(rest, "```")
	require.True(t, found)
	example := strings.ReplaceAll(string(must(os.ReadFile("example_test.go"))), "\n\t", "\n")
	assert.Contains(t, example, "func Example() {\n"+quickStart+"}\n")
}
