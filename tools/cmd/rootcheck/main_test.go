package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/analysistest"

	"example.com/weft.git/tools/internal/rootcheck"
)

// The test binary stands in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("BE_ROOTCHECK") != "" {
		main()
	}
	os.Exit(m.Run())
}

// newModule copies testdata, whose gccore is at a path that is not Weft's.
func newModule(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "a runtime")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module other.test/fork\ngo 1.26\n"), 0o666))
	return dir
}

func run(dir string, args ...string) (string, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "BE_ROOTCHECK=1", "GOWORK=off", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func self(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

// diagnosticsOnly lets testdata leave out the summary that every exported function has.
type diagnosticsOnly struct{ *testing.T }

func (t diagnosticsOnly) Errorf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !strings.Contains(message, "unexpected fact") {
		t.Error(message)
	}
}

var reportLine = regexp.MustCompile(`(?m)\w+\.go:\d+:\d+: .*$`)

func TestReportsTheFaultsAndNothingElse(t *testing.T) {
	dir := newModule(t)
	var reports []string
	for _, result := range analysistest.Run(diagnosticsOnly{t}, dir, rootcheck.Analyzer, "./...") {
		for _, d := range result.Action.Diagnostics {
			at := result.Action.Package.Fset.Position(d.Pos)
			reports = append(reports, fmt.Sprintf("%s:%d:%d: %s", filepath.Base(at.Filename), at.Line, at.Column, d.Message))
		}
	}
	for name, args := range map[string][]string{
		"under go vet, where facts pass through files": {"go", "vet", "-vettool=" + self(t), "./..."},
		"alone": {self(t), "./..."},
	} {
		out, err := run(dir, args...)
		require.Error(t, err, name)
		assert.ElementsMatch(t, reports, reportLine.FindAllString(out, -1), name)
	}
}

func TestSucceedsInSilenceOnACorrectPackage(t *testing.T) {
	out, err := run(newModule(t), "go", "vet", "-vettool="+self(t), "./lib", "./mid")
	require.NoError(t, err, out)
	assert.Empty(t, out)
}
