package gentest_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/integration/internal/gentest/plain"
)

// guideStep matches a block of code, and the file that it is for, if any.
var guideStep = regexp.MustCompile("(?s)(?:Write `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")

// A reader follows the guide in a directory outside the repository.
type reader struct {
	*testing.T
	dir, checkout string
}

func (r reader) try(script string) (stdout, stderr string, err error) {
	var messages strings.Builder
	cmd := exec.CommandContext(r.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Stderr = r.dir, &messages
	// The modules of the checkout are replaced, and must never be looked up.
	cmd.Env = append(cmd.Environ(), "WEFT="+r.checkout, "GOWORK=off", "GOVCS=*:off", "ISPCGEN_CHECK=")
	out, err := cmd.Output()
	return string(out), messages.String(), err
}

func (r reader) run(script string) string {
	r.Helper()
	stdout, stderr, err := r.try(script)
	require.NoError(r, err, "%s\n%s", script, stderr)
	return stdout
}

func TestGuide(t *testing.T) {
	need(t, plain.Target())
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	if _, err := os.Stat(filepath.Join(checkout, "go.work")); err != nil || testing.Short() {
		t.Skip("it needs a checkout, and a full run")
	}
	if _, err := exec.LookPath(cmp.Or(os.Getenv("ISPC"), "ispc")); err != nil {
		require.Empty(t, os.Getenv("CI"), "there is no ispc: %v", err)
		t.Skip("there is no ispc")
	}
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "ispc.md"))
	require.NoError(t, err)
	// The go command cannot vendor a replacement whose path holds a space, as the checkout's may.
	r := reader{t, filepath.Join(t.TempDir(), "my demo"), filepath.Join(t.TempDir(), "weft")}
	require.NoError(t, os.Symlink(checkout, r.checkout))
	require.NoError(t, os.Mkdir(r.dir, 0o755))

	var check, printed string
	var promised []string
	for _, step := range guideStep.FindAllStringSubmatch(string(page), -1) {
		switch file, language, text := step[1], step[2], step[3]; {
		case file != "":
			path := filepath.Join(r.dir, file)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		case language == "sh":
			if printed = r.run(text); strings.Contains(text, "ISPCGEN_CHECK") {
				check = text
			}
		default:
			promised = append(promised, text)
			require.Equal(t, text, printed)
		}
	}
	require.NotEmpty(t, promised)

	assert.Contains(t, r.run("go doc ./kernels Scale"),
		"func Scale(values []float32, n int32, k float32)\n    Scale multiplies the first n values by k.")
	assert.Equal(t, "no kernels for this build\n", r.run("CGO_ENABLED=0 go run ."))

	r.run("echo >> kernels/kernels.ispc")
	_, messages, err := r.try(check)
	assert.Error(t, err)
	assert.Contains(t, messages, "stale")

	// A user of the package vendors it, and has no compiler.
	assert.Equal(t, promised[0], r.run(`
		mkdir user && cp main.go go.mod go.sum user && cd user
		go mod edit -module example.com/user -droptool example.com/weft.git/tools/cmd/ispcgen \
			-require example.com/demo@v0.0.0 -replace example.com/demo=..
		go mod vendor
		rm -r ../kernels
		ISPC=missing go run -mod=vendor .`))
}
