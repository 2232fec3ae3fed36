package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rehearse = flag.Bool("rehearse", false, "rehearse releasing this repository, which takes minutes")

const base = "example.com/weft.git"

// throwawayClone returns a clone of this repository's last commit, without tags.
func throwawayClone(t *testing.T) folder {
	if !*rehearse {
		t.Skip("run make rehearse")
	}
	f := newFolder(t)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	f.run("git", "clone", "--quiet", "--no-tags", root, ".")
	return f
}

func TestRehearseRelease(t *testing.T) {
	repo := throwawayClone(t)
	t.Log(repo.release("tag", "all@v0.1.0"))

	repo.write("taskpool/patched.go", "package taskpool\n")
	repo.commit("Patch the pool")
	zips := newFolder(t).dir
	assert.Contains(t, repo.release("tag", "-zips", zips, "taskpool"), "tagged taskpool/v0.1.1\n")
	assert.Regexp(t, `^(\w+: unchanged since \S+\n)+$`, repo.release("status"))
	for _, module := range []string{"ispcbridge", "integration"} {
		repo.in(module, "GOWORK=off").run("go", "mod", "tidy", "-diff")
	}

	var sums []string
	for _, route := range routes(repo, base, zips) {
		t.Run(route.name, func(t *testing.T) { sums = append(sums, consume(newConsumer(t, route))) })
	}
	if len(sums) == 2 { // unless a route failed, or -run left it out
		assert.Equal(t, sums[0], sums[1], "both routes give the same bytes")
	}
}

// consume uses every module as its users would, and returns their checksums.
func consume(c folder) string {
	t := c.t
	for module, version := range map[string]string{
		"taskapi": "v0.1.0", "taskpool": "v0.1.1", "ispcbridge": "v0.1.0", "gccore": "v0.1.0", "refproc": "v0.1.0",
	} {
		alone := c.in(module)
		alone.write("main.go", "package main\n\nimport _ \""+base+"/"+module+"\"\n\nfunc main() {}\n")
		alone.run("go", "mod", "init", "alone")
		alone.run("go", "get", base+"/"+module+"@latest")
		alone.run("go", "run", ".")
		assert.Equal(t, version, alone.run("go", "list", "-m", "-f", "{{.Version}}", base+"/"+module))
	}

	c.run("go", "get", base+"/integration/cmd/pyramid@v0.1.0", base+"/taskpool@v0.1.1")
	c.run("go", "run", base+"/integration/cmd/pyramid", "-out", "out")
	pyramids, err := filepath.Glob(filepath.Join(c.dir, "out", "*.dzi"))
	require.NoError(t, err)
	assert.Len(t, pyramids, 1)

	c.run("go", "get", "-t", base+"/integration/suite@v0.1.0")
	c.run("go", "test", "-short", base+"/integration/suite")

	c.run("go", "install", base+"/tools/cmd/ispcgen@v0.1.0")
	if os.Getenv("ISPC") != "" {
		kernel := c.in("ispcbridge") // the module made above, which requires the bridge
		kernel.write("main.go", "package main\n\nfunc main() { println(Answer()) }\n")
		kernel.write("answer.ispc", "export uniform int answer() { return 42; }\n")
		kernel.run(filepath.Join(c.dir, "ispcgen"), "answer.ispc")
		assert.Equal(t, "42", kernel.run("go", "run", "."))
	}
	return c.read("go.sum")
}

func TestRehearseRehome(t *testing.T) {
	repo := throwawayClone(t)
	repo.release("rehome", "example.org/moved/weft")
	assert.Empty(t, repo.run("gofmt", "-l", "."))
	assert.NotContains(t, repo.run("git", "grep", "-h", "-F", "example."), base)
	repo.in(".", "ISPCGEN_CHECK=1").run("go", "generate", "-run", "ispcgen", "work")
	repo.run("go", "test", "-short", "work")
}
