package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

var (
	reportLine  = regexp.MustCompile(`(?m)(\w+\.go:\d+):\d+: (.*)$`)
	wantComment = regexp.MustCompile("want `(.*)`")
)

// Each line of testdata that says want `PATTERN` must be reported, and no other.
func TestReportsTheFaultsAndNothingElse(t *testing.T) {
	dir := newModule(t)
	for name, args := range map[string][]string{
		"under go vet": {"go", "vet", "-vettool=" + self(t), "./..."},
		"alone":        {self(t), "./..."},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := run(dir, args...)
			require.Error(t, err)
			got := map[string]string{}
			for _, match := range reportLine.FindAllStringSubmatch(out, -1) {
				got[match[1]] += match[2]
			}
			require.NotEmpty(t, got, out)
			files, err := fs.Glob(os.DirFS(dir), "*/*.go")
			require.NoError(t, err)
			for _, file := range files {
				source, err := os.ReadFile(filepath.Join(dir, file))
				require.NoError(t, err)
				for i, line := range strings.Split(string(source), "\n") {
					if want := wantComment.FindStringSubmatch(line); want != nil {
						at := filepath.Base(file) + ":" + strconv.Itoa(i+1)
						assert.Regexp(t, want[1], got[at], "%s: %s", at, line)
						delete(got, at)
					}
				}
			}
			assert.Empty(t, got, "false alarms")
		})
	}
}

func TestSucceedsInSilenceOnACorrectPackage(t *testing.T) {
	out, err := run(newModule(t), "go", "vet", "-vettool="+self(t), "./lib", "./mid")
	require.NoError(t, err, out)
	assert.Empty(t, out)
}
