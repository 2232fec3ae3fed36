package taskpool_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheQuickStartIsTheExample(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	example, err := os.ReadFile("example_quickstart_test.go")
	require.NoError(t, err)
	program := strings.NewReplacer("package taskpool_test", "package main", "func Example", "func main").Replace(string(example))
	assert.Contains(t, string(readme), "```go\n"+program+"```")
}
