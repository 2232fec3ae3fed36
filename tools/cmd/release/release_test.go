package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// newRepo makes a repository in which the module app requires the module lib.
func newRepo(t *testing.T) folder {
	t.Parallel()
	f := newFolder(t)
	for name, text := range map[string]string{
		"go.work":          "go 1.26.0\n\nuse (\n\t./app\n\t./lib\n)\n",
		"lib/go.mod":       "module example.com/demo.git/lib\n\ngo 1.26.0\n",
		"lib/CHANGELOG.md": "# Changelog\n\n## Unreleased\n\n- First.\n",
		"lib/lib.go": `package lib

import "example.com/demo.git/lib/internal/parts"

type Gear = parts.Gear

func One() int { return 1 }

func Spare() {}
`,
		"lib/internal/parts/parts.go": "package parts\n\ntype Gear struct{ Teeth int }\n\nfunc Hidden() {}\n",
		"app/go.mod": `module example.com/demo.git/app

go 1.26.0

require example.com/demo.git/lib v0.1.0

replace example.com/demo.git/lib => ../lib
`,
		"app/app.go": `package app

import (
	"example.com/demo.git/lib"
	"fmt"
)

func Show() string { return fmt.Sprint(lib.One()) }
`,
	} {
		f.write(name, text)
	}
	f.run("git", "init", "--quiet")
	f.commit("Begin")
	return f
}

// newReleasedRepo is newRepo with both modules at v0.1.0.
func newReleasedRepo(t *testing.T) folder {
	f := newRepo(t)
	f.run("git", "tag", "lib/v0.1.0")
	f.run("git", "tag", "app/v0.1.0")
	return f
}

func TestReleaseAllAndThenOneAlone(t *testing.T) {
	f := newRepo(t)
	assert.Equal(t, "lib: never released; next is v0.1.0\napp: never released; next is v0.1.0\n", f.release("status"))
	assert.Contains(t, f.release("tag", "all"), "tagged lib/v0.1.0 app/v0.1.0")
	assert.Regexp(t, `## Unreleased\n\n## v0.1.0 - \S+\n\n- First.\n$`, f.read("lib/CHANGELOG.md"))
	assert.Contains(t, f.refuse("tag", "all"), "nothing has changed")

	f.replace("lib/lib.go", "return 1", "return 2 - 1")
	f.commit("Count with more care")
	f.in("app").release("tag", "lib/")
	assert.Equal(t, "lib/v0.1.1", f.run("git", "describe"))
	assert.Empty(t, f.run("git", "status", "--porcelain"))
	assert.Regexp(t, `## v0.1.1 - \S+\n\n- Count with more care\n\n## v0.1.0`, f.read("lib/CHANGELOG.md"))
	assert.Contains(t, f.read("app/go.mod"), "lib v0.1.1")
	f.in("app", "GOWORK=off").run("go", "mod", "tidy", "-diff")
	assert.Equal(t, "lib: unchanged since v0.1.1\napp: unchanged since v0.1.0\n", f.release("status"))
}

func TestZipsHaveTheChecksumsOfTheGitRoute(t *testing.T) {
	f := newReleasedRepo(t)
	zips := newFolder(t).dir
	f.release("check", "-zips", zips)
	var sums []string
	for _, route := range routes(f, "example.com/demo.git", zips) {
		c := newConsumer(t, route)
		c.run("go", "mod", "edit", "-require", "example.com/demo.git/app@v0.1.0")
		c.run("go", "build", "-mod=mod", "example.com/demo.git/app")
		sums = append(sums, c.read("go.sum"))
	}
	assert.Equal(t, 4, strings.Count(sums[0], " h1:"))
	assert.Equal(t, sums[0], sums[1])
}

func TestStatusShowsTheChangesToTheAPI(t *testing.T) {
	f := newReleasedRepo(t)
	f.replace("lib/internal/parts/parts.go", "Hidden", "Unseen")
	f.commit("Rename a part")
	assert.Equal(t, `lib: changed since v0.1.0; next is v0.1.1
  commit    Rename a part
  file      lib/internal/parts/parts.go
`, f.release("status", "lib"))

	f.replace("lib/lib.go", "Spare", "Extra")
	f.replace("lib/internal/parts/parts.go", " Teeth int ", "")
	f.write("lib/more/more.go", "package more\n")
	out := f.release("status", "lib")
	assert.Contains(t, out, "next is v0.2.0")
	assert.Contains(t, out, `
  breaking  lib: Spare: removed
  breaking  lib/internal/parts: Gear.Teeth: removed
  added     lib: Extra: added
  added     lib/more: new package
`)
}

func TestAStaleSiblingIsCaught(t *testing.T) {
	f := newReleasedRepo(t)
	f.write("lib/two.go", "package lib\n\nfunc Two() int { return 2 }\n")
	f.replace("app/app.go", "One", "Two")
	f.commit("Count further")
	err := f.refuse("tag", "app")
	assert.Contains(t, err, "undefined: lib.Two")
	assert.Contains(t, err, "add lib to this release")

	assert.Contains(t, f.release("tag", "app", "lib"), "tagged lib/v0.2.0 app/v0.1.1")
	assert.Contains(t, f.run("git", "show", "app/v0.1.1:app/go.mod"), "lib v0.2.0")
}

func TestAStaleSiblingIsCaughtWhenALaterTagHasThePackage(t *testing.T) {
	f := newReleasedRepo(t)
	f.write("lib/extra/extra.go", "package extra\n")
	f.write("app/extra.go", "package app\n\nimport _ \"example.com/demo.git/lib/extra\"\n")
	f.commit("Add a package")
	f.run("git", "tag", "lib/v0.2.0")
	assert.Contains(t, f.refuse("check", "app"), "it needs example.com/demo.git/lib v0.2.0, but its go.mod requires v0.1.0")
}

func TestCheckRunsTestsAgainstTheTaggedSibling(t *testing.T) {
	f := newReleasedRepo(t)
	f.replace("lib/lib.go", "return 1", "return 2")
	f.write("app/app_test.go", `package app
import "testing"
func TestShow(t *testing.T) { if Show() != "2" { t.Fatal("shows " + Show()) } }`)
	assert.Contains(t, f.refuse("check", "app"), "shows 1")
	f.release("check", "-skip-tests", "app")
}

func TestAMissingSiblingIsCaught(t *testing.T) {
	f := newRepo(t)
	assert.Contains(t, f.refuse("check", "app"), "lib@v0.1.0, which is not released")
	f.replace("app/go.mod", "require", "// require")
	assert.Contains(t, f.refuse("check"), "which its go.mod does not require")
}

func TestABreakingChangeNeedsABigEnoughVersion(t *testing.T) {
	f := newReleasedRepo(t)
	f.replace("lib/lib.go", "func Spare() {}", "")
	assert.Contains(t, f.refuse("check", "lib@v0.1.1"), "call for at least v0.2.0:\n  lib: Spare: removed")
	f.release("check", "lib@v0.2.0-rc.1")
	f.run("git", "tag", "lib/v1.0.0")
	assert.Contains(t, f.refuse("check", "lib@v1.1.0"), "call for at least v2.0.0")
	assert.Contains(t, f.refuse("check", "lib"), "ends in its major version")
}

func TestADryRunChangesNothingEvenInALinkedWorktree(t *testing.T) {
	f := newRepo(t)
	f.run("git", "worktree", "add", "--quiet", "../linked")
	f = f.in("../linked")
	before := f.state()
	out := f.release("tag", "lib@v0.3.0", "-dry-run")
	assert.Contains(t, out, "+require example.com/demo.git/lib v0.3.0")
	assert.Contains(t, out, "would tag lib/v0.3.0")
	assert.Equal(t, before, f.state())
}

func TestATagThatCannotBeMadeUndoesTheRest(t *testing.T) {
	f := newRepo(t)
	f.run("git", "tag", "app") // leaves no room for app/v0.1.0
	assert.Contains(t, f.refuse("tag", "all"), "git update-ref")
}

func TestBadRequestsAreRefused(t *testing.T) {
	f := newReleasedRepo(t)
	for args, want := range map[string]string{
		"":                              "no command",
		"tag":                           "wrong arguments",
		"tag -force lib":                "-force",
		"tag lob":                       "choose from lib, app",
		"tag lib ./lib":                 "named twice",
		"tag lib@0.2.0":                 "like v1.2.3",
		"tag lib@v0.2":                  "like v1.2.3",
		"tag lib@v0.1.0":                "exists already",
		"tag lib@v0.0.9":                "lower than v0.1.0",
		"rehome https://example.org/x":  "give a path such as",
		"rehome example.com/demo.git":   "already",
		"rehome example.org/x -dry-run": "wrong arguments",
	} {
		assert.Contains(t, f.refuse(strings.Fields(args)...), want)
	}
	f.write("notes.txt", "")
	assert.Contains(t, f.refuse("tag", "lib"), "dirty")
	assert.Contains(t, f.refuse("rehome", "example.org/x"), "dirty")
}

func TestRehome(t *testing.T) {
	f := newReleasedRepo(t)
	f.write("README.md", "Get example.com/demo.git/lib from example.com/demo.git. Not example.com/demo.github.\n")
	f.write("lib/generate.go", "package lib\n\n//go:generate git config -f made.txt made.again yes\n")
	f.commit("Describe")
	f.release("rehome", "git.example.org/You/demo")
	assert.Equal(t, "Get git.example.org/You/demo/lib from git.example.org/You/demo. Not example.com/demo.github.\n", f.read("README.md"))
	assert.Contains(t, f.read("app/app.go"), "\t\"fmt\"\n\t\"git.example.org/You/demo/lib\"\n")
	assert.FileExists(t, filepath.Join(f.dir, "lib/made.txt"))

	f.commit("Move")
	assert.Contains(t, f.refuse("check", "app"), "not released")
	assert.Contains(t, f.release("tag", "all"), "tagged lib/v0.2.0 app/v0.2.0")
}

func TestRehomeIsUndoneIfItFails(t *testing.T) {
	f := newRepo(t)
	// The generators make a file and a folder, and then fail.
	f.write("lib/generate.go", "package lib\n\n"+
		"//go:generate git config -f made.txt made.again yes\n"+
		"//go:generate git checkout-index --prefix made/ lib.go\n"+
		"//go:generate git no-such-command\n")
	f.commit("Generate")
	assert.Contains(t, f.refuse("rehome", "example.org/demo"), "no-such-command")
}
