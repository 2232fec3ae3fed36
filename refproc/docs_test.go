package refproc_test

import (
	"os"
	"regexp"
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

func TestTheGuideToCollectionsIsItsExamples(t *testing.T) {
	if _, err := os.Stat("../go.work"); err != nil {
		t.Skip("needs the whole repository")
	}
	examples := string(must(os.ReadFile("example_collections_test.go"))) +
		strings.ReplaceAll(string(must(os.ReadFile("../gccore/container/example_test.go"))), "\n\t", "\n")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../docs/collections.md")), -1)
	assert.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Contains(t, examples, string(block[1]))
	}
}
