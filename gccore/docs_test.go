package gccore_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// needCheckout skips a test in a copy of this module alone.
func needCheckout(t *testing.T) {
	if _, err := os.Stat("../go.work"); err != nil {
		t.Skip("needs the whole repository")
	}
}

func checkCode(t *testing.T, page, example string) {
	program := strings.NewReplacer("package gccore_test", "package main", "func Example()", "func main()").Replace(string(must(os.ReadFile(example))))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(must(os.ReadFile(page)), -1)
	assert.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Contains(t, program, string(block[1]))
	}
}

func TestTheQuickStartIsTheExample(t *testing.T) { checkCode(t, "README.md", "example_test.go") }

func TestTheGuideIsTheEmbeddingExample(t *testing.T) {
	needCheckout(t)
	checkCode(t, "../docs/embedding.md", "example_embedding_test.go")
}

func TestThePagesOnClonesAndCoroutinesAreExamples(t *testing.T) {
	needCheckout(t)
	checkCode(t, "../docs/clones.md", "example_clone_test.go")
	checkCode(t, "../docs/coroutines.md", "example_coroutine_test.go")
}

func TestThePageOnAddingAPlanIsATest(t *testing.T) {
	needCheckout(t)
	checkCode(t, "../docs/adding-a-plan.md", "gencopy_test.go")
}
