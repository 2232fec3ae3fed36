package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	bindingsFile = "ispc_linux_amd64.go"
	stubsFile    = "ispc_other.go"

	scale = `// Scale multiplies the first n values by k.
//ispcgen:len values n
export void scale(uniform float values[], uniform int n, uniform float k) {
    foreach (i = 0 ... n)
        values[i] *= k;
}
`
	scaleAPI = "// Scale multiplies the first n values by k.\nfunc Scale(values []float32, n int32, k float32) {"
)

// A fixture is a module with one package, called kernels.
type fixture struct {
	*testing.T
	dir string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return newFixtureIn(t, "module")
}

func newFixtureIn(t *testing.T, name string) fixture {
	t.Helper()
	f := fixture{t, filepath.Join(t.TempDir(), name)}
	f.write("go.mod", "module example.com/m\n")
	f.write("doc.go", "package kernels\n")
	return f
}

func needCompiler(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath(cmp.Or(os.Getenv("ISPC"), "ispc")); err != nil {
		require.Empty(t, os.Getenv("CI"), "there is no ispc: %v", err)
		t.Skip("there is no ispc")
	}
}

// compiling starts a parallel test that spends its time in the compiler.
func compiling(t *testing.T) {
	t.Helper()
	needCompiler(t)
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	t.Parallel()
}

func (f fixture) write(name, text string) {
	f.Helper()
	path := filepath.Join(f.dir, name)
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(f, os.WriteFile(path, []byte(text), 0o644))
}

func (f fixture) read(name string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f, err)
	return string(data)
}

// outputs returns the contents of all that ispcgen has left in the directory.
func (f fixture) outputs() map[string]string {
	f.Helper()
	entries, err := os.ReadDir(f.dir)
	require.NoError(f, err)
	files := map[string]string{}
	for _, e := range entries {
		if strings.HasPrefix(strings.TrimPrefix(e.Name(), "."), "ispc") {
			files[e.Name()] = f.read(e.Name())
		}
	}
	return files
}

// run runs the command for linux/amd64. Unless args name targets, it uses one,
// which is quicker.
func (f fixture) run(args ...string) (status int, messages string) {
	flags := []string{"-goos", "linux", "-goarch", "amd64"}
	if !strings.Contains(strings.Join(args, " "), "-target") {
		flags = append(flags, "-target", "sse2-i32x4")
	}
	var stderr strings.Builder
	return run(f.Context(), f.dir, append(flags, args...), &stderr), stderr.String()
}

func (f fixture) succeeds(args ...string) (messages string) {
	f.Helper()
	status, messages := f.run(args...)
	require.Zero(f, status, messages)
	return messages
}

func (f fixture) fails(want string, args ...string) {
	f.Helper()
	status, messages := f.run(args...)
	require.NotZero(f, status, messages)
	require.Contains(f, messages, want)
}
