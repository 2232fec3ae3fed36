package taskpool_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestForkIsInlined(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	if _, err := os.Stat("../go.work"); err != nil {
		t.Skip("needs the whole repository")
	}
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/inlining").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, callee := range []string{`taskpool\.Fork\[`, `Fib\.Fork\[.*\.func1`, `taskpool\.\(\*Worker\)\.hasPlenty`, `taskpool\.\(\*Worker\)\.spend`} {
		assert.Regexp(t, `inlining\.go:\d+:\d+: inlining call to `+callee, string(out))
	}
}
