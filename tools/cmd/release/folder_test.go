package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain keeps git from the user's settings.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
		"GOWORK": "",
	} {
		os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// A folder is somewhere that a test writes files and runs commands.
type folder struct {
	t   *testing.T
	dir string
	env []string
}

func newFolder(t *testing.T) folder {
	f := folder{t: t, dir: filepath.Join(t.TempDir(), "with space")}
	require.NoError(t, os.Mkdir(f.dir, 0o777))
	return f
}

func (f folder) in(sub string, env ...string) folder {
	return folder{f.t, filepath.Join(f.dir, sub), append(env, f.env...)}
}

func (f folder) run(name string, args ...string) string {
	f.t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), f.env...)
	out, err := cmd.CombinedOutput()
	require.NoError(f.t, err, "%s %s\n%s", name, strings.Join(args, " "), out)
	return strings.TrimSpace(string(out))
}

func (f folder) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f.t, err)
	return string(data)
}

func (f folder) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o666))
}

func (f folder) replace(name, old, replacement string) {
	f.t.Helper()
	text := f.read(name)
	require.Contains(f.t, text, old)
	f.write(name, strings.ReplaceAll(text, old, replacement))
}

func (f folder) commit(subject string) {
	f.t.Helper()
	f.run("git", "add", "--all")
	f.run("git", "commit", "--quiet", "--message", subject)
}

// state describes the branch, the tags, the index and the working tree.
func (f folder) state() string {
	return f.run("git", "show-ref", "--head") + f.run("git", "status", "--porcelain") + f.run("git", "diff")
}

// release runs the command, which must succeed, and returns what it printed.
func (f folder) release(args ...string) string {
	f.t.Helper()
	var out strings.Builder
	require.NoError(f.t, run(f.t.Context(), f.dir, args, &out))
	return out.String()
}

// refuse runs the command, which must fail and change nothing, and returns its error.
func (f folder) refuse(args ...string) string {
	f.t.Helper()
	before := f.state()
	err := run(f.t.Context(), f.dir, args, &strings.Builder{})
	require.Error(f.t, err, "release %s", args)
	require.Equal(f.t, before, f.state())
	return err.Error()
}
